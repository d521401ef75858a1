cmake_minimum_required(VERSION 3.20)
# LLVM's package probes for its dependencies with the C compiler.
project(mlir-adapter LANGUAGES C CXX)

find_package(MLIR REQUIRED CONFIG)
find_package(Threads REQUIRED)
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "MLIR 19 or later is needed, and this is ${LLVM_PACKAGE_VERSION}")
endif()

add_executable(mlir-adapter
  Conversion.cpp Dialects.cpp Greedy.cpp Main.cpp Matcher.cpp Outcome.cpp Rewrite.cpp Run.cpp)
# Nearly all of the compile time goes to MLIR's headers, so they are read once.
set_target_properties(mlir-adapter PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_features(mlir-adapter PRIVATE cxx_std_17)
target_include_directories(mlir-adapter SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
separate_arguments(definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_compile_options(mlir-adapter PRIVATE -Og ${definitions})
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(mlir-adapter PRIVATE -fno-rtti)
endif()
if(NOT LLVM_ENABLE_ASSERTIONS)
  target_compile_definitions(mlir-adapter PRIVATE NDEBUG)
endif()

# A source build often has only the component libraries.
if(TARGET MLIR AND TARGET LLVM)
  target_link_libraries(mlir-adapter PRIVATE MLIR LLVM)
else()
  target_link_libraries(mlir-adapter PRIVATE
    MLIRControlFlowInterfaces MLIRFuncDialect MLIRIR MLIRParser MLIRTransformUtils)
endif()
target_link_libraries(mlir-adapter PRIVATE Threads::Threads)
