! The calls for ghost cells and checkpoints.

integer(c_int) function wefft_halo_create(context, problem, plan) result(status)
    type(c_ptr), intent(in) :: context
    type(wefft_problem), intent(in) :: problem
    type(c_ptr), intent(out) :: plan
    type(wefft_box) :: box
    interface
        integer(c_int) function wefft_halo_create_sized(context, problem, problem_bytes, &
                                                        box_bytes, plan) bind(c)
            import
            type(c_ptr), value :: context
            type(wefft_problem), intent(in) :: problem
            integer(c_size_t), value :: problem_bytes, box_bytes
            type(c_ptr), intent(out) :: plan
        end function
    end interface
    status = wefft_halo_create_sized(context, problem, c_sizeof(problem), c_sizeof(box), plan)
end function

integer(c_int) function datatypes_as_integers(plan, side, memory, file) result(status)
    type(c_ptr), intent(in) :: plan
    integer(c_int), intent(in) :: side
    integer, intent(out) :: memory, file
    integer(c_int) :: handles(2)
    interface
        integer(c_int) function wefft_fortran_datatypes(plan, side, handles) bind(c)
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: side
            integer(c_int), intent(out) :: handles(2)
        end function
    end interface
    status = wefft_fortran_datatypes(plan, side, handles)
    memory = handles(1)
    file = handles(2)
end function

integer(c_int) function datatypes_as_types(plan, side, memory, file) result(status)
    type(c_ptr), intent(in) :: plan
    integer(c_int), intent(in) :: side
    type(MPI_Datatype), intent(out) :: memory, file
    status = datatypes_as_integers(plan, side, memory%MPI_VAL, file%MPI_VAL)
end function
