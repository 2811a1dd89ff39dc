! The calls of operators that take a struct, and so its size.

integer(c_int) function wefft_operator_create(context, problem, pointwise, plan) result(status)
    type(c_ptr), intent(in) :: context
    type(wefft_problem), intent(in) :: problem
    type(wefft_pointwise), intent(in) :: pointwise
    type(c_ptr), intent(out) :: plan
    type(wefft_box) :: box
    interface
        integer(c_int) function wefft_operator_create_sized(context, problem, problem_bytes, &
                                                            box_bytes, pointwise, bytes, plan) bind(c)
            import
            type(c_ptr), value :: context
            type(wefft_problem), intent(in) :: problem
            type(wefft_pointwise), intent(in) :: pointwise
            integer(c_size_t), value :: problem_bytes, box_bytes, bytes
            type(c_ptr), intent(out) :: plan
        end function
    end interface
    status = wefft_operator_create_sized(context, problem, c_sizeof(problem), c_sizeof(box), &
                                         pointwise, c_sizeof(pointwise), plan)
end function

integer(c_int) function wefft_operator_memory(context, problem, pointwise, memory) result(status)
    type(c_ptr), intent(in) :: context
    type(wefft_problem), intent(in) :: problem
    type(wefft_pointwise), intent(in) :: pointwise
    type(wefft_memory), intent(out) :: memory
    type(wefft_box) :: box
    interface
        integer(c_int) function wefft_operator_memory_sized(context, problem, problem_bytes, &
                                                            box_bytes, pointwise, pointwise_bytes, &
                                                            memory, bytes) bind(c)
            import
            type(c_ptr), value :: context
            type(wefft_problem), intent(in) :: problem
            type(wefft_pointwise), intent(in) :: pointwise
            integer(c_size_t), value :: problem_bytes, box_bytes, pointwise_bytes, bytes
            type(wefft_memory), intent(out) :: memory
        end function
    end interface
    status = wefft_operator_memory_sized(context, problem, c_sizeof(problem), c_sizeof(box), &
                                         pointwise, c_sizeof(pointwise), memory, c_sizeof(memory))
end function

integer(c_int) function wefft_operator_box(plan, box) result(status)
    type(c_ptr), intent(in) :: plan
    type(wefft_box), intent(out) :: box
    interface
        integer(c_int) function wefft_operator_box_sized(plan, box, bytes) bind(c)
            import
            type(c_ptr), value :: plan
            type(wefft_box), intent(out) :: box
            integer(c_size_t), value :: bytes
        end function
    end interface
    status = wefft_operator_box_sized(plan, box, c_sizeof(box))
end function

! Prints as wefft_problem_describe does.
integer(c_int) function wefft_operator_describe(problem, pointwise, machine) result(status)
    type(wefft_problem), intent(in) :: problem
    type(wefft_pointwise), intent(in) :: pointwise
    type(wefft_machine), intent(in) :: machine
    interface
        integer(c_int) function wefft_fortran_describe_operator(problem, problem_bytes, pointwise, &
                                                                pointwise_bytes, machine, bytes) bind(c)
            import
            type(wefft_problem), intent(in) :: problem
            type(wefft_pointwise), intent(in) :: pointwise
            type(wefft_machine), intent(in) :: machine
            integer(c_size_t), value :: problem_bytes, pointwise_bytes, bytes
        end function
    end interface
    flush (output_unit)
    status = wefft_fortran_describe_operator(problem, c_sizeof(problem), pointwise, &
                                             c_sizeof(pointwise), machine, c_sizeof(machine))
end function
