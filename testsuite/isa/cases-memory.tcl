# Loads, stores and atomics, on each lane's own 16 bytes of memory and LDS.

set words {0=0x8182f3f4 1=0x11 2=0x22 3=0x33}
foreach {flat lds registers outputs} {
    ubyte u8 v0 v0=0xf4     sbyte i8 v0 v0=0xfffffff4     ushort u16 v0 v0=0xf3f4     sshort i16 v0 v0=0xfffff3f4
    dword b32 v0 v0=0x8182f3f4     dwordx2 b64 v[0:1] V0=0x118182f3f4     dwordx3 b96 v[0:2] {V0=0x118182f3f4 v2=0x22}
    dwordx4 b128 v[0:3] {V0=0x118182f3f4 V2=0x3300000022}
} {
    case "flat_load_$flat $registers, v\[18:19\]" [lmap word $words { string cat m $word }] $outputs
    case "ds_read_$lds $registers, v20" [lmap word $words { string cat l $word }] $outputs
    case "global_load_$flat $registers, v20, s\[48:49\]" [lmap word $words { string cat m $word }] $outputs
}
foreach {flat lds registers outputs} {
    byte b8 v0 m0=0xaaaaaaf4     short b16 v0 m0=0xaaaaf3f4     dword b32 v0 m0=0x8182f3f4
    dwordx2 b64 v[0:1] {m0=0x8182f3f4 m1=0x11}     dwordx3 b96 v[0:2] {m0=0x8182f3f4 m1=0x11 m2=0x22}
    dwordx4 b128 v[0:3] {m0=0x8182f3f4 m1=0x11 m2=0x22 m3=0x33}
} {
    set inputs [concat [lmap word $words { string cat v $word }] m0=0xaaaaaaaa l0=0xaaaaaaaa]
    case "flat_store_$flat v\[18:19\], $registers" $inputs $outputs
    case "ds_write_$lds v20, $registers" $inputs [string map {m l} $outputs]
    case "global_store_$flat v\[18:19\], $registers, off" $inputs $outputs
}
case {v_mov_b32 v0, v20; ds_read2_b32 v[0:1], v0 offset0:3 offset1:1} {l1=7 l3=9} {v0=9 v1=7}
case {ds_read2_b64 v[0:3], v20 offset0:1} {L0=-7 L2=9} {V0=9 V2=-7}
case {ds_write2_b32 v20, v0, v5 offset0:2 offset1:1} {v0=9 v5=7} {l1=7 l2=9}
case {ds_write2_b64 v20, v[0:1], v[4:5] offset1:1} {V0=-9 V4=7} {L0=-9 L2=7}
case {ds_read_b32 v0, v20 offset:12} l3=9 v0=9
case {v_mov_b32 v30, v20; v_mov_b32 v31, 0x10000; flat_load_dwordx2 v[0:1], v[30:31]} {L0=0x500000009} V0=0x500000009
case {v_mov_b32 v0, v18; v_mov_b32 v1, v19; flat_load_dwordx4 v[0:3], v[0:1]} {M0=1 M2=2} {V0=1 V2=2}
if { $generation > 8 } {
    case {flat_load_dword v0, v[18:19] offset:8} m2=9 v0=9
    case {s_add_u32 s60, s48, 20; s_addc_u32 s61, s49, 0; global_load_dword v0, v20, s[60:61] offset:-16} m1=9 {v0=9 scc=0}
}
if { $arch in {gfx90a gfx942} } {
    case {global_load_dwordx2 a[2:3], v[18:19], off; ds_write_b64 v20, a[2:3]; ds_read_b32 a0, v20 offset:4
        flat_store_dword v[18:19], a0} {M0=0x500000009} {L0=0x500000009 m0=5}
}

set counting {m0={4 * $lane} m1={4 * $lane + 1} m2={4 * $lane + 2} m3={4 * $lane + 3}}
foreach {suffix count} {"" 1 x2 2 x4 4 x8 8 x16 16} {
    set outputs [lmap n [lrange {0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15} 0 $count-1] { string cat s$n= [expr { $n + 2 }] }]
    case "s_load_dword$suffix s\[0:[expr { $count - 1 }]\], s\[48:49\], 8" $counting $outputs
}
case {s_load_dword s0, s[48:49], s1} "$counting s1=22" s0=5
case {s_store_dword s0, s[48:49], 4} {s0=9 exec=1} m1=9
case {s_store_dwordx2 s[0:1], s[48:49], 8} {S0=-9 exec=1} M2=-9
case {s_store_dwordx4 s[0:3], s[48:49], 0} {S0=-9 S2=4 exec=1} {M0=-9 M2=4}

# The names in memory and LDS, then the old value, the data, the value to compare and the new value.
foreach {memory lds old data expected new} {
    swap wrxchg_b 5 9 0 9        cmpswap cmpst_b 5 9 5 9     cmpswap cmpst_b 5 9 -5 5
    add add_u -1 3 0 2           sub sub_u 1 3 0 -2          - rsub_u 1 3 0 2
    smin min_i 1 -1 0 -1         umin min_u 1 -1 0 1         smax max_i -1 1 0 1         umax max_u 1 -1 0 -1
    and and_b 12 10 0 8          or or_b 12 10 0 14          xor xor_b 12 10 0 6
    inc inc_u 4 5 0 5            inc inc_u 5 5 0 0           dec dec_u 4 5 0 3           dec dec_u 0 5 0 5
    dec dec_u 6 5 0 5
} {
    foreach {bits suffix v m l s result first second both scalar both_scalar} {
        32 "" v m l s v0 v2 v3 v[2:3] s0 s[0:1]
        64 _x2 V M L S v[0:1] v[2:3] v[4:5] v[2:5] s[0:1] s[0:3]
    } {
        set compares [expr { $memory eq "cmpswap" }]
        set inputs "${m}0=$old ${l}0=$old ${v}2=$data $v[expr { 2 + $bits / 32 }]=$expected"
        set operand [expr { $compares ? $both : $first }]
        set lds_operands [expr { !$compares ? $first : $generation < 11 ? "$second, $first" : "$first, $second" }]
        case "ds_[string map {_ _rtn_} $lds]$bits $result, v20, $lds_operands" $inputs "${v}0=$old ${l}0=$new"
        if { $memory ne "swap" } {
            case "ds_$lds$bits v20, $lds_operands" $inputs ${l}0=$new
        }
        if { $memory eq "-" } continue
        case "flat_atomic_$memory$suffix $result, v\[18:19\], $operand glc" $inputs "${v}0=$old ${m}0=$new"
        case "global_atomic_$memory$suffix v\[18:19\], $operand, off" $inputs ${m}0=$new
        case "s_atomic_$memory$suffix [expr { $compares ? $both_scalar : $scalar }], s\[48:49\], 0 glc" \
            "${m}0=$old ${s}0=$data $s[expr { $bits / 32 }]=$expected exec=1" "${s}0=$old ${m}0=$new"
    }
}
# Lanes that share an address take turns.
case {v_mov_b32 v30, 0; ds_add_u32 v30, v21} {l0=0 exec=-1} {l0={$lane ? 0 : 2016}}
