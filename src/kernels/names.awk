# Reads the kernels, and writes what leaves a caller's source free to use any name but wefft_*.
#   part=prefix    goes before the kernels, and renames all that they declare at file scope
#   part=release   goes after them, and undefines those names and the kernels' own macros

function own(name) {
    if (name !~ /^[A-Za-z][A-Za-z_0-9]*$/ || tolower(name) ~ /^wefft_/ || name in seen) return
    seen[name]
    print (part == "prefix" ? "#define " name " wefft_own_" name : "#undef " name)
}

function last_word(text) {
    sub(/.*[ *]/, "", text)
    return text
}

function macro(name) {
    if (part == "release" && name !~ /^WEFFT_/) print "#undef " name
}

BEGIN {
    for (count = split("DOUBLE UNALIGNED VECTORS CALLBACKS SCRATCH_CELLS", built_with); count > 0; count--)
        macro(built_with[count])
    for (radix = 1; radix <= 32; radix++) { # macros make a butterfly and a stage for each
        own("dft" radix)
        own("stage" radix)
    }
}

{ sub(/ *(\/\*.*|__attribute__.*;)/, "") }

/^#define / { sub(/\(.*/, "", $2); macro($2) }
/^ +X\([a-z]/ { for (i = 1; $i ~ /^X/; i++) macro("shape_" substr($i, 3, length($i) - 3)) }
/^(struct|union|enum) [a-z_]+ \{/ { own($2) }
/^(INLINE|OUTLINED|static|__constant|typedef|\}) / {
    head = $0
    sub(/ *[(;[{].*/, "", head)
    if (head != "typedef struct") own(last_word(head))
}

/^enum /, /\};/ {
    members = $0
    sub(/.*\{/, "", members)
    gsub(/ |\};|=[^,]*/, "", members)
    for (count = split(members, member, ","); count > 0; count--) own(member[count])
}
