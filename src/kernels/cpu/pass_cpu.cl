/* A pass on a CPU. One program serves every shape. */
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void wefft_pass(PASS_PARAMETERS,
                                                                        band memory)
{
    ARG_ARRAYS(LOCAL_ARRAY, 1)
    OPEN_ARGS;
    FILL_SLOTS

    const struct stages stages = stages_of(nest);
    struct tile tile;
    open_tile(nest, &stages, memory, 1, &tile);
    locate_lines(nest, get_group_id(0) * SHAPE(width), &tile);
    load_tile(nest, &args, &tile);
    if (SHAPE(arithmetic)) transform_tile(nest, &args, roots, twiddles, &stages, &tile);
    store_tile(nest, &args, &tile);
}
