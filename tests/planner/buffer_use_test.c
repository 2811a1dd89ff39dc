/* Finding the buffers that the caller's code names. */
#include "problem/buffer_use.h"

#include "draw.h"

enum { ALL = (1 << WEFFT_MAX_BUFFERS) - 1 };

static const struct {
    const char *source;
    unsigned buffers; /* of the function f */
} cases[] = {
    {"void f(A *at) { x = at->buffers[0]; }", 1},
    {"void f(A *at)\r\n{\r\n if (x) { y = at\n -> buffers [ 3 ]; } z = at->buffers[7]; }", 8 | 128},
    {"void f(A *at) { x = at->buffers[i]; }", ALL},
    {"void f(A *at) { g(at->buffers); }", ALL},
    {"void f(A *at) { x = at->buffers[1 + i]; }", ALL},
    {"void g(A *at) { at->buffers[1]; } void h(A *at) { g(at); } void f(A *at) { h(at); }", 2},
    {"void g(A *at); void f(A *at) { g(at); } void g(A *at) { f(at); at->buffers[1]; }", 2},
    {"#define T(a) \\\n (a)->buffers[2]\n#define U T\nvoid f(A *at) { U(at); }", 4},
    {"namespace n { struct S { int g(A *a) const { a->buffers[4]; } }; } void f(S s) { s.g(0); }",
     16},
    {"static __attribute__((always_inline)) void f (A *at) { at->buffers[0]; }", 1},

    {"void g(A *at) { at->buffers[0]; } void f(A *at) { gg(at); }", 0},
    {"void f(A *at) {} void ff(A *at) { at->buffers[0]; }", 0},
    {"#define T at->buffers[0]\nvoid f(A *at) {}", 0},
    {"void f(A *at) { /* at->buffers[0] */ // at->buffers[1]\n printf(\"\\\"->buffers\"); }", 0},
    {"void f(A *at) { c = '{'; } void g(A *at) { at->buffers[0]; }", 0},
    {"void f(A *at) { int buffers = at->buffers_of_mine; }", 0},
    {"", 0},
    {"void f(A *at) { \"\\", 0},
    {"void f( /* ", 0},
    {"#define", 0},
};

START_TEST(the_buffers_of_a_function)
{
    unsigned buffers = 0;
    ck_assert_int_eq(buffer_use_add(cases[_i].source, "f", &buffers), WEFFT_OK);
    ck_assert_uint_eq(buffers, cases[_i].buffers);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_buffers_of_a_function, 0, COUNT(cases));
}

int main(void)
{
    return run_tests("buffer_use", add_tests, true);
}
