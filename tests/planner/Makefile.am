# Suites that only plan, and need neither MPI_Init nor a device.
quick_cases += tests/workspace.case tests/planner.case tests/budget.case tests/builder.case \
	tests/layers.case tests/traffic.case tests/round_trips.case tests/trips.case \
	tests/buffer_use.case tests/splits.case
sanitized_cases += tests/traffic.case tests/planner.case tests/budget.case tests/trips.case \
	tests/buffer_use.case tests/splits.case
EXTRA_DIST += tests/planner/layers_test.sh

if HAVE_TESTS
check_PROGRAMS += tests/planner/budget_test tests/planner/planner_test
check_PROGRAMS += tests/planner/builder_test tests/planner/traffic_test
check_PROGRAMS += tests/planner/round_trips_test tests/planner/trips_test
check_PROGRAMS += tests/planner/workspace_test tests/planner/buffer_use_test
check_PROGRAMS += tests/planner/splits_test
check_LTLIBRARIES += tests/planner/libbounds.la
endif

tests_planner_libbounds_la_SOURCES = tests/planner/bounds.c tests/planner/bounds.h
on_paper = tests/planner/libbounds.la tests/support/libdraw.la src/libinside.la
tests_planner_planner_test_LDADD = $(on_paper)
tests_planner_budget_test_LDADD = $(on_paper)
tests_planner_builder_test_LDADD = $(on_paper)
tests_planner_round_trips_test_LDADD = $(on_paper)
tests_planner_traffic_test_LDADD = $(on_paper)
tests_planner_trips_test_LDADD = $(on_paper)
tests_planner_workspace_test_LDADD = $(on_paper)
tests_planner_buffer_use_test_LDADD = $(on_paper)
tests_planner_splits_test_LDADD = $(on_paper)
