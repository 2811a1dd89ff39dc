# Reads wefft's headers, and writes the programs named by `c` and `f`; see fortran_test.sh.
/^#if defined __OPENCL_VERSION__ .*RTC__$/, /^#e/ { next }
/^#if defined __OPENCL_VERSION__ .*CUDACC__$/, /^}$/ { next }
{ text = text $0 "\n" }

function constant(name) {
    in_c = in_c "printf(\"" name " %d\\n\", (int)" name ");\n"
    in_f = in_f "print '(a, 1x, i0)', '" name "', " name "\n"
}

function field(type, name, declaration, array,    member, sort) {
    member = "x_" type "%" name
    sort = declaration ~ /\*|^ *(cl_|inner)/ ? "other" : declaration ~ /^ *double/ ? "real" : \
           declaration ~ /^ *bool/ ? "logical" : "integer"
    in_c = in_c "printf(\"" type "%%" name " %zu %zu " sort "\\n\", offsetof(" type ", " name \
           "), sizeof((" type " *)0)->" name ");\n"
    in_f = in_f "print '(a, 2(1x, i0), 1x, a)', '" type "%" name "', &\n" \
           "transfer(c_loc(" member "), place) - transfer(c_loc(x_" type "), place), &\n" \
           "size(transfer(" member ", ['x'])), sort_of(" member (array ? "(1)" : "") ")\n"
}

function structure(type, body,    statements, parts, count, i, j, name, array) {
    variables = variables "type(" type "), target :: x_" type "\n"
    in_c = in_c "printf(\"" type " %zu\\n\", sizeof(" type "));\n"
    in_f = in_f "print '(a, 1x, i0)', '" type "', c_sizeof(x_" type ")\n"
    count = split(body, statements, ";")
    for (i = 1; i < count; i++)
        for (j = 1; j <= split(statements[i], parts, ","); j++) {
            name = parts[j]
            array = sub(/\[.*/, "", name)
            sub(/.*[ *]/, "", name)
            field(type, name, statements[i], array)
        }
}

END {
    while ((start = index(text, "/*")) > 0) {
        rest = substr(text, start)
        text = substr(text, 1, start - 1) substr(rest, index(rest, "*/") + 2)
    }
    gsub(/\n/, " ", text)
    gsub(/; +struct [{][^}]*[}]/, "; inner", text) # compared only as a whole
    for (rest = text; match(rest, /WEFFT_[A-Z0-9_]+/); rest = substr(rest, RSTART + RLENGTH))
        if (substr(rest, RSTART, RLENGTH) !~ /_H$/) constant(substr(rest, RSTART, RLENGTH))
    for (rest = text; match(rest, /wefft_[a-z_]+\(/); rest = substr(rest, RSTART + RLENGTH))
        if (substr(rest, RSTART, RLENGTH) !~ /_sized\($/)
            uses = uses "use wefft, only: " substr(rest, RSTART, RLENGTH - 1) "\n"
    for (rest = text; match(rest, /typedef struct [{][^}]*[}] [a-z_]+/); rest = after) {
        after = substr(rest, RSTART + RLENGTH)
        split(substr(rest, RSTART, RLENGTH), pieces, /[{}] */)
        structure(pieces[3], pieces[2])
    }

    printf "#include <wefft.h>\nint main(void) {\n%s}\n", in_c > c
    printf "use iso_c_binding\nuse wefft\n%simplicit none\n%s", uses, variables > f
    printf "integer(c_intptr_t) :: place = 0\n%scontains\n", in_f > f
    print "function sort_of(x)\nclass(*), intent(in) :: x\ncharacter(:), allocatable :: sort_of" > f
    print "select type (x)\ntype is (real(c_double))\nsort_of = 'real'" > f
    print "type is (logical(c_bool))\nsort_of = 'logical'" > f
    split("c_signed_char c_int c_int64_t", kinds, " ")
    for (k = 1; k <= 3; k++) print "type is (integer(" kinds[k] "))\nsort_of = 'integer'" > f
    print "class default\nsort_of = 'other'\nend select\nend function\nend" > f
}
