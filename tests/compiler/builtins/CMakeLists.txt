ls_sources(library_sources compiler/builtins/link)
add_executable(link-builtins link.c ${library_sources}
  ${PROJECT_SOURCE_DIR}/src/compiler/ir/attributes.c
  ${PROJECT_SOURCE_DIR}/src/compiler/ir/text.c
  ${PROJECT_SOURCE_DIR}/src/compiler/ir/values.c
  ${PROJECT_SOURCE_DIR}/src/compiler/ir/map.c
  ${PROJECT_SOURCE_DIR}/src/compiler/ir/signature.c
  ${PROJECT_SOURCE_DIR}/src/compiler/ir/memory.c)
target_include_directories(link-builtins SYSTEM PRIVATE ${LS_LLVM_ROOT}/include)
target_link_libraries(link-builtins PRIVATE
  lockstep-builtins lockstep-common ${LS_LLVM_ROOT}/lib/libLLVM.so)

ls_add_test(complete test_complete.py ${LS_LLVM_ROOT}/bin/clang $<TARGET_FILE:link-builtins>)

# add_builtin_test(NAME MODE): MODE is `gpu`, or a level of the CPU's instruction set.
function(add_builtin_test name mode)
  set(device cpu)
  set(settings LOCKSTEP_ISA=${mode} LOCKSTEP_SPECIALIZE=never)
  if(mode STREQUAL gpu)
    set(device gpu)
    set(settings)
  endif()
  ls_add_test(${name}-${mode} test_${name}.py ${device} ENVIRONMENT ${settings})
endfunction()

foreach(name math integers conversions atomics groups images samplers pipes)
  add_builtin_test(${name} avx2)
  add_builtin_test(${name} gpu)
endforeach()
# Without fused multiply-add, polynomials round differently.
add_builtin_test(math sse)
# Sub-groups of one work-item make the work-group collectives take several rounds.
add_builtin_test(groups scalar)
add_builtin_test(groups avx512)
