/* A pass on a GPU. */
LAY_OUT_LOCAL(TILE_ARRAYS)

__kernel GROUP_OF(GROUP_ITEMS) void wefft_pass(PASS_PARAMETERS)
{
    DECLARE_LOCAL(TILE_ARRAYS)
    OPEN_ARGS;
    SHARE_SLOTS
    AWAIT_PREDECESSOR
    wefft_run_tile(nest, TABLE_ARGUMENTS(), args, get_group_id(0), tile, 0, 0);
}
