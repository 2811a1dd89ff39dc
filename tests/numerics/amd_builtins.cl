/* For amd_test.sh: the built-in functions of a pass, which ROCm's library would supply. A call to
 * an undefined one would take registers and a stack that the real kernel does not. */
#define BUILTIN __attribute__((overloadable, always_inline))

BUILTIN size_t get_local_id(uint axis)
{
    return __builtin_amdgcn_workitem_id_x();
}

BUILTIN size_t get_group_id(uint axis)
{
    return __builtin_amdgcn_workgroup_id_x();
}

BUILTIN void barrier(cl_mem_fence_flags fences)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

BUILTIN int max(int a, int b)
{
    return a > b ? a : b;
}
