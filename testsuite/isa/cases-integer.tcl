# Vector integer arithmetic and comparisons.

cases "v_add_co_u32 v0, vcc, v1, v2" {v1=-1 v2=2} {v0=1 vcc&=1} {v1=1 v2=2} {v0=3 vcc&=0}
case "v_sub_co_u32 v0, s\[2:3\], v1, s0" {v1=1 s0=2} {v0=-1 S2&=1}
case "v_subrev_co_u32 v0, vcc, v1, v2" {v1=1 v2=2} {v0=1 vcc&=0}
cases "v_addc_co_u32 v0, vcc, v1, v2, vcc" {v1=-1 v2=0 vcc=-1} {v0=0 vcc&=1} {v1=-1 v2=0 vcc=0} {v0=-1 vcc&=0}
case "v_subb_co_u32 v0, s\[2:3\], v1, v2, s\[4:5\]" {v1=5 v2=5 S4=-1} {v0=-1 S2&=1}
case "v_subbrev_co_u32 v0, vcc, v1, v2, vcc" {v1=2 v2=5 vcc=-1} {v0=2 vcc&=0}
case "v_add_co_u32 v0, vcc, s0, v21; v_addc_co_u32 v1, vcc, 0, v2, vcc" {s0=0xffffffe0 v2=7} {V0={0x7ffffffe0 + $lane} vcc&=0}
if { $generation > 8 } {
    case {v_add_u32 v0, v1, v2} {v1=-1 v2=2} v0=1
    case {v_sub_u32 v0, v1, v2} {v1=1 v2=2} v0=-1
    case {v_subrev_u32 v0, v1, v2} {v1=1 v2=2} v0=1
}

foreach {name x y result} {
    v_add_u16 0x1ffff 0x20003 2    v_sub_u16 0x10001 3 0xfffe    v_mul_lo_u16 0x18001 6 6
    v_lshlrev_b16 17 0x1c001 0x8002    v_lshrrev_b16 17 0x1c001 0x6000
    v_mul_i32_i24 0x12fffffe 3 -6          v_mul_u32_u24 0x12fffffe 3 0x2fffffa
    v_min_i32 -1 1 -1     v_max_i32 -1 1 1     v_min_u32 -1 1 1     v_max_u32 -1 1 -1
    v_lshrrev_b32 35 0x80000000 0x10000000     v_ashrrev_i32 35 0x80000000 0xf0000000     v_lshlrev_b32 35 3 24
    v_and_b32 12 10 8     v_or_b32 12 10 14    v_xor_b32 12 10 6
    v_mul_lo_u32 -3 0x60000000 0xe0000000      v_mul_hi_u32 -1 16 15     v_mul_hi_i32 -1 16 -1
    v_bcnt_u32_b32 0x80000007 100 104
} {
    case "$name v0, v1, v2" "v1=$x v2=$y" v0=$result
}
foreach {name x result} {
    v_mov_b32 5 5     v_not_b32 5 -6     v_bfrev_b32 0x13 0xc8000000     v_ffbh_u32 0xcccc 16     v_ffbh_u32 0 -1
    v_ffbl_b32 0x10000 16     v_ffbl_b32 0 -1     v_ffbh_i32 0xffff3333 16     v_ffbh_i32 -1 -1
} {
    case "$name v0, v1" v1=$x v0=$result
}
foreach {name x y z result} {
    v_mad_i32_i24 0xffffff 3 10 7              v_mad_u32_u24 0x1ffffff 2 10 0x2000008
    v_bfe_u32 0xabcd1234 20 8 0xbc             v_bfe_u32 -1 0 32 0        v_bfe_i32 0xabcd1234 52 8 0xffffffbc
    v_add_lshl_u32 3 4 33 14    v_and_or_b32 6 3 8 10    v_min3_u32 -1 7 5 5    v_max3_u32 1 -7 5 -7
    v_lshl_add_u32 3 36 1 49    v_lshl_or_b32 3 1 3 7    v_add3_u32 1 -2 4 3    v_or3_b32 1 3 8 11
    v_bfi_b32 0xff00 0x12345678 0xaaaaaaaa 0xaaaa56aa                     v_alignbit_b32 0x12345678 0x9abcdef0 40 0x789abcde
} {
    case "$name v0, v1, v2, v3" "v1=$x v2=$y v3=$z" v0=$result
}
case {v_mad_u64_u32 v[0:1], s[0:1], v2, v3, v[4:5]} {v2=-1 v3=-1 V4=0x200000000} {V0=1 S0&=1}
case {v_lshl_add_u64 v[0:1], v[2:3], 2, v[4:5]} {V2=0x40000001 V4=0x100000001} V0=0x200000005
case {v_mov_b64 v[0:1], v[2:3]} V2=-5 V0=-5
case {v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]} {v2=2 v3=3 v4=4 v5=5} {v0=3 v1=4}
case {v_pk_mov_b32 v[0:1], s[2:3], s[2:3] op_sel:[0,1]} {s2=2 s3=3} {v0=2 v1=3}
case {v_accvgpr_write_b32 a1, v2; v_accvgpr_write_b32 a2, 7; v_accvgpr_mov_b32 a255, a1; s_branch 0
    v_accvgpr_read_b32 v0, a255; v_accvgpr_read_b32 v3, a2} v2=9 {v0=9 v3=7}
if { $generation >= 10 } {
    case {v_add_co_u32 v0, null, 0x12345, v1; v_mul_lo_u32 v2, v1, 1000} v1=2 {v0=0x12347 v2=2000}
}
case {v_lshlrev_b64 v[0:1], v4, v[2:3]} {V2=3 v4=95} V0=0x180000000
case {v_lshrrev_b64 v[0:1], v4, v[2:3]} {V2=0x8000000000000000 v4=36} V0=0x8000000
case {v_ashrrev_i64 v[0:1], v4, v[2:3]} {V2=0x8000000000000000 v4=36} V0=0xfffffffff8000000
case {v_mbcnt_lo_u32_b32 v0, s0, 5; v_mbcnt_hi_u32_b32 v0, s0, v0} s0=0x55555555 {v0={5 + ($lane + 1) / 2}}
case {v_cndmask_b32 v0, v1, v2, vcc} {v1=3 v2=4 vcc=0xaaaaaaaaaaaaaaaa} {v0={3 + $lane % 2}}
case {v_cndmask_b32 v0, v1, -v2, s[0:1]} {v2=1.0f S0=-1} v0=-1.0f

if { $generation < 11 } {
    case {v_mov_b32_sdwa v0, sext(v1) src0_sel:BYTE_2} v1=0x12803456 v0=-128
    case {v_mov_b32_sdwa v0, v1 dst_sel:BYTE_0 dst_unused:UNUSED_PAD src0_sel:WORD_1} v1=0x12803456 v0=0x80
    case {v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_0} v1=0x81 v0=0xffff8100
    case {v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE} {v0=0x11112222 v1=0x33334444} v0=0x44442222
    case {v_mul_u32_u24_sdwa v0, v1, v2 src0_sel:WORD_0 src1_sel:BYTE_3} {v1=0x1ffff v2=0x02000001} v0=0x1fffe
    case {v_mul_i32_i24_sdwa v0, sext(v1), sext(v2) src0_sel:WORD_0 src1_sel:WORD_0} {v1=0x1ffff v2=7} v0=-7
}
if { $generation in {9 10} } {
    case {v_mov_b32_sdwa v0, sext(s1) src0_sel:WORD_0} s1=0x18000 v0=-32768
    case {v_cmp_eq_u32_sdwa s[2:3], v1, s0 src0_sel:BYTE_1 src1_sel:BYTE_0} {v1=0x10700 s0=0x107} S2&=1
}

# Lanes 0 to 3 of each quad compare as less, equal, greater and, for floats, unordered.
set also [expr { $generation < 10 ? {s[0:1], } : "" }]
set orderings {lt 1 eq 2 le 3 gt 4 ge 6}
set float_orderings [concat $orderings {lg 5 o 7 u 8 nge 9 nlg 10 ngt 11 nle 12 neq 13 nlt 14}]
foreach {type lefts right} {
    i16 {0x18000 0x20001 2} 1     u16 {0x10001 0x27fff 0x8000} 0x7fff
    i32 {-1 1 2} 1                u32 {1 2 -1} 2
    i64 {-1 1 0x100000000} 1      u64 {1 0x100000000 -1} 0x100000000
    f16 {0xbc00 0x8000 0x0001 0x7e00} 0     f32 {-1.0f -0.0f 1 0x7fc00000} 0
    f64 {-1.0d -0.0d 1 0x7ff8000000000000} 0
} {
    set float [string match f* $type]
    lassign [expr { [string match *64 $type] ? {V {v[0:1], v[2:3]}} : {v {v0, v2}} }] file operands
    set lefts [lmap left $lefts { bits_of $left }]
    set inputs "${file}0={\[lindex \"$lefts 0\" \[expr \$lane % 4\]\]} ${file}2=$right exec=0x[expr { $float ? "f0f" : 707 }]"
    foreach {name truth} [expr { $float ? $float_orderings : [concat $orderings {ne 5}] }] {
        set mask [expr { $truth * 0x101 }]
        case "v_cmp_${name}_$type vcc, $operands; s_mov_b64 s\[2:3\], vcc
            v_cmpx_${name}_$type $also$operands" $inputs "vcc=$mask S2=$mask exec=$mask [expr { $also eq "" ? "" : "S0=$mask" }]"
    }
}
cases {v_cmp_lt_i64 vcc, s[0:1], v[0:1]} {S0=-1 V0=0} vcc&=1 {S0=0 V0=0} vcc&=0
case {v_cmp_lt_i64 vcc, -100, v[0:1]} V0=0 vcc&=1
case {v_cmp_eq_f64 vcc, 10.0, v[0:1]} V0=10.0d vcc&=1
if { $generation < 10 } {
    case {v_cmpx_gt_u32 vcc, 4, v21} exec=0xfe {vcc=0xe exec=0xe}
} else {
    case {v_cmpx_gt_u32 4, v21} exec=0xfe exec=0xe
}

if { $generation == 9 } {
    cases {v_add_u32_e64 v0, v1, v2 clamp} {v1=-2 v2=5} v0=-1 {v1=2 v2=5} v0=7
    cases {v_sub_u32_e64 v0, v1, v2 clamp} {v1=2 v2=5} v0=0 {v1=-2 v2=5} v0=-7
}
case {v_add_nc_u16 v0, v1, v2} {v0=0x70000 v1=0x1ffff v2=3} v0=0x70002
case {v_sub_nc_u16 v0, v1, v2} {v0=0x70000 v1=0x10001 v2=3} v0=0x7fffe
