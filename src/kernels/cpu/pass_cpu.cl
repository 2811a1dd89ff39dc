/* A pass on a CPU. One program serves every shape. */
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void wefft_pass(PASS_PARAMETERS,
                                                                        band memory)
{
    PORT_ARRAYS(LOCAL_ARRAY, 1)
    OPEN_PORTS;
    FILL_SLOTS

    const struct stages stages = stages_of(nest);
    struct tile tile;
    open_tile(nest, &stages, memory, 1, &tile);
    locate_lines(nest, get_group_id(0) * SHAPE(width), &tile);
    load_tile(nest, &ports, &tile);
    if (SHAPE(arithmetic)) transform_tile(nest, &ports, roots, twiddles, &stages, &tile);
    store_tile(nest, &ports, &tile);
}
