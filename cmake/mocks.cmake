# Defines nd4c-mocks: stand-ins for CUDA 12's and 13's libraries, a program that uses them, and a
# machine with little memory.
foreach(cuda 12 13)
    add_library(mock-cuda-${cuda} MODULE EXCLUDE_FROM_ALL tests/mocks/cuda.c tests/mocks/stubs.c)
    target_compile_definitions(mock-cuda-${cuda} PRIVATE CUDA=${cuda})
    target_link_libraries(mock-cuda-${cuda} PRIVATE nd4c-settings)
endforeach()
add_executable(mock-switching EXCLUDE_FROM_ALL tests/mocks/switching.c)
target_link_libraries(mock-switching PRIVATE nd4c Threads::Threads)
add_library(mock-small-machine MODULE EXCLUDE_FROM_ALL tests/mocks/small_machine.c)
target_link_libraries(mock-small-machine PRIVATE ${CMAKE_DL_LIBS})
add_custom_target(nd4c-mocks)
add_dependencies(nd4c-mocks mock-cuda-12 mock-cuda-13 mock-switching mock-small-machine)
