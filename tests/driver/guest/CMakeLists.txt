# These run the driver as a guest in awkward host processes, and beside a compiler that fails.
ls_add_python_tests(ENVIRONMENT LOCKSTEP_DEVICES=cpu)

ls_add_host_program(objects ${PROJECT_SOURCE_DIR}/bench/objects.c)
ls_add_test(objects objects 300)
ls_add_test(objects-checked objects 30 ENVIRONMENT LOCKSTEP_CHECK=1)

# This is a short soak test. With variants off, no compiler is running when it counts descriptors.
ls_add_host_program(soak ${PROJECT_SOURCE_DIR}/bench/soak.c)
ls_add_test(soak soak cpu 200000 400 ENVIRONMENT LOCKSTEP_SPECIALIZE=never)

# Programs are built even if a preloaded library has wrapped the functions that start a process.
add_library(wrap-spawn MODULE wrap_spawn.c)
ls_add_test(wrapped-spawn soak cpu 100 4 ENVIRONMENT LOCKSTEP_SPECIALIZE=never
  LD_PRELOAD=$<TARGET_FILE:wrap-spawn>)
