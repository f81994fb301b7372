grite_test(kernels_commands grite_base FOLDER . RUNS_GRITE)
add_dependencies(kernels_commands_test grite-kernel)
