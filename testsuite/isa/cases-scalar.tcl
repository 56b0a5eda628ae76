# Scalar arithmetic and control.  The values follow from the pseudocode in AMD's instruction set manuals.

cases {s_add_u32 s0, s1, s2} {s1=0xffffffff s2=2} {s0=1 scc=1} {s1=0x7fffffff s2=1} {s0=0x80000000 scc=0}
cases {s_sub_u32 s0, s1, s2} {s1=1 s2=2} {s0=-1 scc=1} {s1=2 s2=2} {s0=0 scc=0}
cases {s_add_i32 s0, s1, s2} {s1=0x7fffffff s2=1} {s0=0x80000000 scc=1} {s1=-1 s2=2} {s0=1 scc=0} \
    {s1=0x80000000 s2=-1} {s0=0x7fffffff scc=1}
cases {s_sub_i32 s0, s1, s2} {s1=0 s2=0x80000000} {s0=0x80000000 scc=1} {s1=1 s2=2} {s0=-1 scc=0} \
    {s1=0x80000000 s2=1} {s0=0x7fffffff scc=1}
cases {s_addc_u32 s0, s1, s2} {s1=-1 s2=0 scc=1} {s0=0 scc=1} {s1=3 s2=4 scc=1} {s0=8 scc=0}
cases {s_subb_u32 s0, s1, s2} {s1=5 s2=5 scc=1} {s0=-1 scc=1} {s1=5 s2=-1 scc=1} {s0=5 scc=1} {s1=5 s2=4 scc=1} {s0=0 scc=0}
case {s_add_u32 s0, s2, s4; s_addc_u32 s1, s3, s5} {S2=0x1ffffffff S4=0xfffffffe00000001} {S0=0 scc=1}
case {s_sub_u32 s0, s2, s4; s_subb_u32 s1, s3, s5} {S2=0x100000000 S4=1} {S0=0xffffffff scc=0}
cases {s_min_i32 s0, s1, s2} {s1=-1 s2=1} {s0=-1 scc=1} {s1=4 s2=4} {s0=4 scc=0}
case {s_min_u32 s0, s1, s2} {s1=-1 s2=1} {s0=1 scc=0}
case {s_max_i32 s0, s1, s2} {s1=-1 s2=1} {s0=1 scc=0}
case {s_max_u32 s0, s1, s2} {s1=-1 s2=1} {s0=-1 scc=1}
cases {s_cselect_b32 s0, s1, s2} {s1=7 s2=9 scc=1} s0=7 {s1=7 s2=9 scc=0} s0=9
case {s_cselect_b64 s[0:1], s[2:3], -2} {scc=0} S0=-2

foreach {name nibble} {and 0x8 or 0xe xor 0x6 andn2 0x4 orn2 0xd nand 0x7 nor 0x1 xnor 0x9} {
    set result [expr { $nibble * 0x1111111111111111 }]
    case "s_${name}_b32 s0, s1, s2" {s1=0xcccccccc s2=0xaaaaaaaa} "s0=$result scc=1"
    case "s_${name}_b64 s\[0:1\], s\[2:3\], s\[4:5\]" {S2=0xcccccccccccccccc S4=0xaaaaaaaaaaaaaaaa} "S0=$result scc=1"
    if { $name in {and or xor andn2} } {
        case "s_${name}_saveexec_b64 s\[0:1\], s\[2:3\]" {S2=0xcccccccccccccccc exec=0xaaaaaaaaaaaaaaaa} \
            "S0=0xaaaaaaaaaaaaaaaa exec=$result scc=1"
    }
}
cases {s_and_b64 s[0:1], s[2:3], s[4:5]} {S2=0x100000001 S4=0x100000000} {S0=0x100000000 scc=1} {S2=1 S4=2} {S0=0 scc=0}
cases {s_lshl_b32 s0, s1, s2} {s1=3 s2=63} {s0=0x80000000 scc=1} {s1=2 s2=31} {s0=0 scc=0}
case {s_lshr_b32 s0, s1, s2} {s1=0x80000000 s2=35} {s0=0x10000000 scc=1}
case {s_ashr_i32 s0, s1, s2} {s1=0x80000000 s2=35} {s0=0xf0000000 scc=1}
case {s_lshl_b64 s[0:1], s[2:3], s4} {S2=3 s4=95} {S0=0x180000000 scc=1}
case {s_lshr_b64 s[0:1], s[2:3], s4} {S2=0x8000000000000000 s4=36} {S0=0x8000000 scc=1}
case {s_ashr_i64 s[0:1], s[2:3], s4} {S2=0x8000000000000000 s4=36} {S0=0xfffffffff8000000 scc=1}
case {s_mul_i32 s0, s1, s2} {s1=-3 s2=0x60000000} s0=0xe0000000
cases {s_bfe_u32 s0, s1, s2} {s1=0xabcd1234 s2=0x80014} {s0=0xbc scc=1} {s1=-1 s2=4} {s0=0 scc=0}
case {s_bfe_i32 s0, s1, s2} {s1=0xabcd1234 s2=0x80014} {s0=0xffffffbc scc=1}
case {s_mul_hi_u32 s0, s1, s2} {s1=-1 s2=16} s0=15
case {s_mul_hi_i32 s0, s1, s2} {s1=-1 s2=16} s0=-1

case {s_movk_i32 s0, 0x8001} {} s0=0xffff8001
case {s_addk_i32 s0, 0xffff} s0=0x80000000 {s0=0x7fffffff scc=1}
case {s_mulk_i32 s0, 0xfffe} s0=21 s0=-42
# Below, equal and above, for numbers whose order depends on their sign.
foreach {name results} {eq {0 1 0} lg {1 0 1} gt {0 0 1} ge {0 1 1} lt {1 0 0} le {1 1 0}} {
    foreach result $results signed {0x80000000 -2 1} unsigned {1 0xfffe -1} {
        case "s_cmp_${name}_i32 s0, s1" "s0=$signed s1=-2" scc=$result
        case "s_cmp_${name}_u32 s0, s1" "s0=$unsigned s1=0xfffe" scc=$result
        case "s_cmpk_${name}_i32 s0, 0xfffe" s0=$signed scc=$result
        case "s_cmpk_${name}_u32 s0, 0xfffe" s0=$unsigned scc=$result
    }
}
cases {s_cmp_eq_u64 s[0:1], s[2:3]} {S0=0x100000005 S2=5} scc=0 {S0=-5 S2=-5} scc=1
case {s_cmp_lg_u64 s[0:1], 0} S0=0x100000000 scc=1

case {s_mov_b32 s0, -16; s_mov_b32 s1, 64; s_mov_b32 s2, -4.0; s_mov_b32 s3, 0.15915494} {} {s0=-16 s1=64 s2=-4.0f s3=0x3e22f983}
case {s_mov_b64 s[0:1], 0x80000000; s_mov_b64 s[2:3], -1; s_mov_b64 s[4:5], 0.5} {} {S0=0x80000000 S2=-1 S4=0.5d}
case {s_mov_b32 s0, src_scc} scc=1 s0=1
if { $generation < 11 } {
    case {s_mov_b32 s1, src_vccz; s_mov_b32 s2, src_execz} vcc=0 {s1=1 s2=0}
}
case {s_not_b32 s0, s1} s1=-1 {s0=0 scc=0}
case {s_not_b64 s[0:1], s[2:3]} S2=0xffffffff {S0=0xffffffff00000000 scc=1}
case {s_brev_b32 s0, s1} s1=0x13 s0=0xc8000000
case {s_brev_b64 s[0:1], s[2:3]} S2=0x13 S0=0xc800000000000000
cases {s_bcnt1_i32_b32 s0, s1} s1=0xcccccccc {s0=16 scc=1} s1=0 {s0=0 scc=0}
case {s_bcnt1_i32_b64 s0, s[2:3]} S2=0x7000000000000001 {s0=4 scc=1}
cases {s_ff1_i32_b32 s0, s1} s1=0x10000 s0=16 s1=0 s0=-1
cases {s_ff1_i32_b64 s0, s[2:3]} S2=0x300000000 s0=32 S2=0 s0=-1
cases {s_flbit_i32_b32 s0, s1} s1=0xcccc s0=16 s1=0 s0=-1
cases {s_flbit_i32_b64 s0, s[2:3]} S2=1 s0=63 S2=0 s0=-1
cases {s_flbit_i32 s0, s1} s1=0xffff3333 s0=16 s1=0x7fffffff s0=1 s1=-1 s0=-1 s1=0 s0=-1
cases {s_flbit_i32_i64 s0, s[2:3]} S2=-2 s0=63 S2=-1 s0=-1
case {s_sext_i32_i8 s0, s1} s1=0x1280 s0=-128
case {s_sext_i32_i16 s0, s1} s1=0x18000 s0=-32768
cases {s_abs_i32 s0, s1} s1=-5 {s0=5 scc=1} s1=0x80000000 {s0=0x80000000 scc=1}

# A branch over one instruction leaves s0 as it was.
case {s_branch 1; s_mov_b32 s0, 1} s0=0 s0=0
foreach {name taken untaken} {
    scc0 scc=0 scc=1   scc1 scc=1 scc=0   vccz vcc=0 vcc=0x100000000   vccnz vcc=0x100000000 vcc=0
    execz exec=0 exec=0x100000000   execnz exec=0x100000000 exec=0
} {
    cases "s_cbranch_$name 1; s_mov_b32 s0, 1" "s0=0 $taken" s0=0 "s0=0 $untaken" s0=1
}
case {s_getpc_b64 s[60:61]; s_add_u32 s60, s60, 16; s_addc_u32 s61, s61, 0; s_setpc_b64 s[60:61]; s_mov_b32 s0, 1} {} scc=0
case {s_getpc_b64 s[60:61]; s_add_u32 s60, s60, s1; s_swappc_b64 s[62:63], s[60:61]; s_mov_b32 s0, 1
    s_sub_u32 s2, s60, s62} s1=12 {s2=4 scc=0}
foreach code {
    {s_nop 0} {s_waitcnt 0} {s_waitcnt_vscnt null, 0} {s_waitcnt_depctr 0} {s_delay_alu 0} {s_clause 1} {s_inst_prefetch 1}
    {s_setprio 1} s_barrier {s_sleep 1} s_icache_inv v_nop s_dcache_inv s_dcache_wb s_dcache_inv_vol s_dcache_wb_vol
    buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbl2 buffer_invl2 buffer_gl0_inv buffer_gl1_inv
} {
    case "$code; s_mov_b32 s0, 1" {} s0=1
}
if { $generation >= 10 } {
    case {s_add_u32 null, s1, null; s_mov_b64 s[2:3], null} {} {S2=0 scc=0}
}
foreach {clock message} {s_memtime "" s_memrealtime "" s_sendmsg_rtn_b64 ", sendmsg(MSG_RTN_GET_REALTIME)"} {
    case "$clock s\[60:61\]$message; 1: $clock s\[62:63\]$message
        s_cmp_eq_u64 s\[60:61\], s\[62:63\]; s_cbranch_scc1 1b
        s_sub_u32 s60, s62, s60; s_subb_u32 s0, s63, s61" {} {s0=0 scc=0}
}
case {s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s0} s0=1 {}
