cmake_minimum_required(VERSION 3.20)
# LLVM's package probes for its dependencies with the C compiler.
project(mlir-adapter LANGUAGES C CXX)

option(LINK_COMPONENTS "Link MLIR's component libraries even if there is a libMLIR")
option(LLVM_ENABLE_LIBCXX "MLIR was built with libc++")
set(PROGRAM_SOURCES
  Conversion.cpp ConversionSteps.cpp Converter.cpp Dialects.cpp Greedy.cpp Main.cpp Matcher.cpp
  Outcome.cpp Process.cpp Rewrite.cpp Run.cpp
  CACHE STRING "What to build: the adapter, or any other program that uses MLIR")

find_package(MLIR REQUIRED CONFIG)
find_package(Threads REQUIRED)
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "MLIR 19 or later is needed, and this is ${LLVM_PACKAGE_VERSION}")
endif()

add_executable(mlir-adapter ${PROGRAM_SOURCES})
# Nearly all of the compile time goes to MLIR's headers, so they are read once.
set_target_properties(mlir-adapter PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_features(mlir-adapter PRIVATE cxx_std_17)
target_include_directories(mlir-adapter SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
separate_arguments(definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
# Hidden, our copies of MLIR's inline functions stay out of a crash's frames.
target_compile_options(mlir-adapter PRIVATE -Og -fvisibility-inlines-hidden ${definitions})
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(mlir-adapter PRIVATE -fno-rtti)
endif()
if(NOT LLVM_ENABLE_ASSERTIONS)
  target_compile_definitions(mlir-adapter PRIVATE NDEBUG)
endif()
if(LLVM_ENABLE_LIBCXX)
  list(APPEND flags -stdlib=libc++)
endif()

# LLVM's package does not name its sanitizers, but instrumented code calls their runtimes.
if(TARGET MLIRSupport)
  get_target_property(library MLIRSupport LOCATION)
  if(EXISTS "${library}")
    file(STRINGS "${library}" calls REGEX "__([amt]san_init|ubsan_handle_)")
  endif()
endif()
set(runtimes __asan __msan __tsan __ubsan)
set(names address memory thread undefined)
foreach(runtime name IN ZIP_LISTS runtimes names)
  if(calls MATCHES ${runtime})
    list(APPEND sanitizers ${name})
    list(APPEND flags -fsanitize=${name} -fno-omit-frame-pointer)
  endif()
endforeach()
if("undefined" IN_LIST sanitizers)
  list(APPEND flags -fno-sanitize=vptr) # It needs RTTI in every library.
endif()
target_compile_options(mlir-adapter PRIVATE ${flags})
target_link_options(mlir-adapter PRIVATE ${flags})
list(JOIN sanitizers "," sanitizers)
string(REGEX MATCH "address|memory|thread" shadowed "${sanitizers}")
target_compile_definitions(mlir-adapter PRIVATE SANITIZERS="${sanitizers}"
  HAS_SHADOW_MEMORY=$<BOOL:${shadowed}> ASSERTIONS=$<BOOL:${LLVM_ENABLE_ASSERTIONS}>)

if(TARGET MLIR AND TARGET LLVM AND NOT LINK_COMPONENTS)
  target_link_libraries(mlir-adapter PRIVATE MLIR LLVM)
else()
  target_link_libraries(mlir-adapter PRIVATE MLIRAsmParser MLIRControlFlowInterfaces
    MLIRFuncDialect MLIRIR MLIRParser MLIRRewrite MLIRSideEffectInterfaces MLIRSupport
    MLIRTransformUtils)
  # A crash's frames are named from the dynamic symbols.
  set_target_properties(mlir-adapter PROPERTIES ENABLE_EXPORTS ON)
endif()
target_link_libraries(mlir-adapter PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
