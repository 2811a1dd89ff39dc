# Reads the kernels, and writes what lets a caller's source follow them with names of its own choice:
# their macros are undefined, and the caller's functions are renamed if they share a name with theirs.
/^#define WEFFT_/d
/ wefft_[a-z_]*(/d
s/^#define \([A-Za-z_0-9]*\).*/#undef \1/p
s/^\(INLINE\|OUTLINED\|static\) [^(]*[ *]\([a-z][a-z_0-9]*\)(.*/#define \2(...) callers_\2(__VA_ARGS__)/p
