# The built-in library: OpenCL C compiled to small bitcode pieces, which a tool packs into the
# static library lockstep-builtins.

set(builtins_source ${PROJECT_SOURCE_DIR}/src/compiler/builtins/library)
set(builtins_binary ${PROJECT_BINARY_DIR}/builtins)
file(MAKE_DIRECTORY ${builtins_binary})

set(builtins_flags
  --target=spir64 -cl-std=CL3.0 -cl-no-stdinc -ffreestanding -O2 -emit-llvm
  -cl-fp32-correctly-rounded-divide-sqrt -ffp-contract=off -fwrapv -fno-strict-aliasing
  -fno-convergent-functions -fno-vectorize -fno-slp-vectorize -fno-ident -Wall -Werror
  -I${builtins_source}/include -I${PROJECT_SOURCE_DIR}/src)
set(builtins_pieces)

# ls_builtins(FOLDER TYPE...): a piece for each file in the folder and each type, defined as T.
function(ls_builtins folder)
  file(GLOB sources CONFIGURE_DEPENDS ${builtins_source}/${folder}/*.cl)
  foreach(source ${sources})
    cmake_path(GET source STEM name)
    foreach(type ${ARGN})
      set(piece ${builtins_binary}/${folder}.${name}.${type}.bc)
      add_custom_command(OUTPUT ${piece}
        COMMAND ${LS_LLVM_ROOT}/bin/clang ${builtins_flags} -DT=${type} -MD -MF ${piece}.d
                -c ${source} -o ${piece}
        DEPENDS ${source} DEPFILE ${piece}.d VERBATIM)
      list(APPEND builtins_pieces ${piece})
    endforeach()
  endforeach()
  set(builtins_pieces ${builtins_pieces} PARENT_SCOPE)
endfunction()

set(integers char uchar short ushort int uint long ulong)
ls_builtins(plain float)
ls_builtins(cpu float)
ls_builtins(nvptx float)
ls_builtins(each_type ${integers} half float double)
ls_builtins(integer ${integers})
ls_builtins(floating half float double)
ls_builtins(math float double)
ls_builtins(atomic int uint long ulong float double)
ls_builtins(group int uint long ulong half float double)
list(APPEND builtins_flags -fapprox-func)
ls_builtins(amd float)
list(APPEND builtins_pieces ${builtins_source}/group/slots.ll)

add_executable(lockstep-pack src/compiler/builtins/pack/pack.c src/compiler/ir/attributes.c
  src/compiler/ir/memory.c src/compiler/ir/signature.c src/compiler/ir/text.c
  src/compiler/ir/map.c src/compiler/ir/values.c src/common/base/bytes.c)
target_include_directories(lockstep-pack SYSTEM PRIVATE ${LS_LLVM_ROOT}/include)
target_link_libraries(lockstep-pack PRIVATE ${LS_LLVM_ROOT}/lib/libLLVM.so)
set_target_properties(lockstep-pack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${builtins_binary})

add_custom_command(OUTPUT ${builtins_binary}/archive.c
  COMMAND lockstep-pack ${builtins_binary}/archive.c ${builtins_pieces}
  DEPENDS lockstep-pack ${builtins_pieces}
  COMMENT "Packing the built-in library" VERBATIM)
add_library(lockstep-builtins STATIC ${builtins_binary}/archive.c)
set_target_properties(lockstep-builtins PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
