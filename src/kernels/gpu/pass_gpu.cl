/* A pass on a GPU. */
LAY_OUT_LOCAL(TILE_ARRAYS)

__kernel GROUP_OF(GROUP_ITEMS) void wefft_pass(PASS_PARAMETERS)
{
    DECLARE_LOCAL(TILE_ARRAYS)
    OPEN_PORTS;
    SHARE_SLOTS
    AWAIT_PREDECESSOR
    wefft_run_tile(nest, TABLE_ARGUMENTS(), ports, get_group_id(0), tile, 0, 0);
}
