# What the tests of gcn-run and gcn-info share.

set run $top_builddir/gcn-run
set info $top_builddir/gcn-info

proc have_tools {} {
    if { [file exists $::run] } {
        return 1
    }
    gcn_unsupported "the tools are not built"
    return 0
}

proc mock_library { name } {
    lassign [gcn_cached_compile [list {*}$::config(CC) -shared -fPIC -include $::top_builddir/config.h -I$::top_srcdir \
        {*}$::config(HSA_CPPFLAGS) $::test_dir/$name.c] $name.so] library messages
    if { $library eq "" } {
        error $messages
    }
    return $library
}

# The settings for a machine with KFD and GPUS, whose /opt is the directory opt here.
proc mock_machine { kfd gpus } {
    return [list -u HSA_RUNTIME_LIB -u ROCM_PATH -u GCN_DEVICE LD_PRELOAD=[mock_library mock-machine] \
        MOCK_ROOT=[pwd]/opt MOCK_KFD=$kfd MOCK_GPUS=$gpus]
}

proc install_mock_runtime { directory } {
    file mkdir $directory
    file copy [mock_library mock-hsa] $directory/libhsa-runtime64.so.1
}
