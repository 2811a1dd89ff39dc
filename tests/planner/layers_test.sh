#!/usr/bin/env bash
# The library's folders use only those that doc/architecture.md allows, and no files form a circle.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
src=$(dirname "$0")/../../src

# may_use FOLDER PATTERN: of the library's headers, and of MPI's, it includes only those that match.
may_use() {
    ! grep -rE --include='*.[ch]' '^#include ("|<mpi)' "$src/$1" |
        grep -Ev "#include [\"<]($1/|wefft_types\.h|wefft_cl\.h|$2)" >"$scratch/output" ||
        fail "$1 uses what it may not"
}

may_use base base/
may_use kernels kernels/
may_use runtime 'base/|kernels/sources'
may_use problem base/
may_use tuning '(base|problem|kernels/abi)/'
may_use plan '(base|problem|kernels/abi|tuning)/'

# Within plan/, each folder also uses only those before it.
below='(base|problem|kernels/abi|tuning)/'
for layer in schedule pass inplace builder strategy parts; do
    may_use "plan/$layer" "$below"
    below+="|plan/$layer/"
done
! grep -l 'plan/model/' "$src"/plan/*.[ch] >"$scratch/output" || fail "these use the model"
! grep -rl 'plan/builder/deferred.h' "$src" --include='*.[ch]' | grep -v /plan/builder/ >"$scratch/output" ||
    fail "these reach into the builder's state"

may_use device '(base|problem|kernels|tuning|plan)/|runtime/runtime'
may_use exchange '(base|problem|kernels|tuning|plan|device)/|runtime/(runtime|cuda/nccl\.h)|mpi'
may_use execute '(base|problem|kernels|tuning|plan|device|exchange)/|runtime/runtime|mpi'
may_use verify '(base|device|exchange|execute)/|wefft\.h|definition\.h'

! grep -rlE --include='*.[ch]' '\b(cl_[a-z]+|cl[A-Z][A-Za-z]+|CL_[A-Z]+)' "$src" |
    grep -Ev '/src/(runtime/opencl|api|tool|fortran)/' >"$scratch/output" || fail "these use OpenCL"
! grep -rlE '\bcl[A-Z][A-Za-z]+\(' "$src/api" --include='*.c' >"$scratch/output" ||
    fail "these call OpenCL"

! grep -rlE --include='*.[ch]' '\b(cu|nvrtc|nccl)[A-Z][A-Za-z]+' "$src" |
    grep -Ev '/src/(runtime/cuda/|runtime/opencl/sharing_nvidia|tool/)' >"$scratch/output" || fail "these use CUDA"

! grep -rlE --include='*.[ch]' 'info(\.|->)kind|WEFFT_(CUDA|OPENCL)\b' "$src" |
    grep -Ev '/src/(runtime|api|tool|fortran)/' >"$scratch/output" ||
    fail "these ask which runtime it is, and not what it can do"

# Each object that defines a name must come before those that use it.
find src -name '*.o' ! -path '*/tool/*' ! -path '*/fftw/*' -exec nm -APg {} + | sed 's|/\.libs||' | awk '
    $3 == "U" { needs[$1 " " $2] }
    $3 != "U" { home[$2] = $1 }
    END { for (pair in needs) if (split(pair, part, " ") && part[2] in home) print home[part[2]], part[1] }
' >"$scratch/pairs"
expect 0 'builder' tsort "$scratch/pairs"
