# What the plug-in's tests share.
source $test_dir/../solver/common.tcl

set plugin [list -dll_append $top_builddir/.libs/libgcnpetsc.so]
set scenarios [list $top_builddir/test-petsc {*}$plugin -seed $::env(SEED) -options_left no]

# Open MPI is to stay on loopback, and to start whoever runs it and however few the cores are.
set mpi_settings {
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_ess_singleton_isolated=1
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo
}

proc has_plugin {} {
    if { $::config(PETSC_TESTS) eq "" || [auto_execok mpirun] eq "" } {
        gcn_unsupported "the PETSc plug-in is not built, or there is no mpirun"
        return 0
    }
    return 1
}

# The words that start a program on so many RANKS.
proc on_ranks { ranks } {
    return [concat env $::mpi_settings [expr { $ranks > 1 ? "mpirun --oversubscribe -n $ranks" : "" }]]
}

# Pairs of a variant and the words that run a program under it, where falling back to the host is an error.
proc all_device_runners {} {
    return [expr { "acc" in $::device_apis ? [solver_runners] : {} }]
}

# One of them.  The plug-in cannot tell variants apart, and many ranks on AMD's runtime take long.
proc device_runners {} {
    return [lrange [all_device_runners] end-1 end]
}

# On software devices there is one for each rank.
proc with_devices { runner count } {
    return [concat $runner [expr { "--gpu" in $runner ? "" : "--devices=$count" }]]
}

# The pattern of a view in which each of the RANKS has worked on a device of its own.
proc each_on_own_device { runner ranks } {
    if { $ranks == 1 } {
        return {whole solve by gcnsolve.*rank 0: the current device, [^\n]*gfx.*solves [1-9]}
    }
    for { set rank 0 } { $rank < $ranks } { incr rank } {
        set device [expr { "--gpu" in $runner ? {\d+} : $rank }]
        append pattern "rank $rank: device $device, " {[^\n]*gfx[^\n]*\n[^\n]*\n[^\n]*applications [1-9]\d*, products [1-9]\d*\n *}
    }
    return $pattern
}
