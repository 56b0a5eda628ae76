// A kernel that loads a wave's state from its kernarg address, calls a snippet, and stores the state again.
//
// Words of the state: 0 s0-s15, 16 vcc, 18 exec, 20 scc, 22 the snippet, 64 v0-v7, 576 memory (4 KiB), 1600 LDS (1 KiB).
// A snippet also finds its lane in v21, 16 times that in v20, memory's address in s[48:49], and their sum in v[18:19].

// v[DEST:DEST+1] = s[40:41] + BYTES + vLANES
.macro address dest, bytes, lanes
        s_add_u32 s50, s40, \bytes
        s_addc_u32 s51, s41, 0
        v_mov_b32 v[\dest+1], s51
        v_add_co_u32 v[\dest], vcc, s50, v\lanes
        v_addc_co_u32 v[\dest+1], vcc, 0, v[\dest+1], vcc
.endm

descriptor:
        .quad 0, 0, harness - descriptor, 0, 0, 0
        .long 0, 2 << 1, 1 << 3, 0      // Two user registers, the kernarg address.
        snippet_table

        .p2align 8
harness:
        s_mov_b64 s[40:41], s[0:1]
        s_mov_b32 m0, -1
        v_mov_b32 v21, v0
        v_lshlrev_b32 v16, 2, v21
        v_lshlrev_b32 v20, 4, v21
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
        address 22, 256+256*\n, 16
        flat_load_dword v\n, v[22:23]
.endr
        address 22, 4*1600, 20
        flat_load_dwordx4 v[24:27], v[22:23]
        ds_write_b128 v20, v[24:27]
        address 18, 4*576, 20
        s_mov_b64 s[48:49], s[50:51]
        s_load_dwordx16 s[0:15], s[40:41], 0
        s_load_dwordx8 s[52:59], s[40:41], 64
        s_mov_b64 vcc, s[52:53]
        s_mov_b64 exec, s[54:55]
        s_cmp_lg_u32 s56, 0
        s_swappc_b64 s[44:45], s[58:59]

        s_mov_b64 s[16:17], vcc
        s_mov_b64 s[18:19], exec
        s_cselect_b32 s20, 1, 0
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20
        v_writelane_b32 v24, s\n, \n
.endr
        s_mov_b64 exec, (1 << 21) - 1
        address 22, 0, 16
        flat_store_dword v[22:23], v24
        s_mov_b64 exec, -1
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
        address 22, 256+256*\n, 16
        flat_store_dword v[22:23], v\n
.endr
        ds_read_b128 v[24:27], v20
        address 22, 4*1600, 20
        flat_store_dwordx4 v[22:23], v[24:27]
        s_endpgm
