(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem central_3_5 : stable_from Central 3 5 8.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -12]
    [[5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_4_5 : stable_from Central 4 5 14.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -12; -18]
    [[7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_5_5 : stable_from Central 5 5 20.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -12; -18; -24]
    [[9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_6_5 : stable_from Central 6 5 27.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -14; -22; -29; -31]
    [[10]; [9]; [0]; [11]; [8]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_7_5 : stable_from Central 7 5 35.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -14; -22; -30; -37; -39]
    [[12]; [11]; [0]; [13]; [10]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_8_5 : stable_from Central 8 5 44.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27; -36; -37; -44; -47]
    [[14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [15]; [12]; [11]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_9_5 : stable_from Central 9 5 54.
Proof.
  apply (exact_value _ _ _ _ true [76; 361; 520; 1032; 2197; 3379; 4668; 5881; 7297; 8663; 9815] 8
    (Node (Node (Leaf 128) (Node (Leaf 1) (Leaf 315))) (Node (Node (Leaf 391) (Leaf 449)) (Node (Leaf 436) (Leaf 407))))
    [0; -6; -16; -26; -36; -45; -47; -54; -58]
    [[16]; [15]; [12]; [11]; [0]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_10_5 : stable_from Central 10 5 65.
Proof.
  apply (exact_value _ _ _ _ true [104; 315; 409; 1032; 2217; 3466; 4827; 6093; 7584; 8936; 10617; 11954] 8
    (Node (Node (Leaf 88) (Node (Leaf 1) (Leaf 316))) (Node (Node (Leaf 588) (Leaf 647)) (Node (Leaf 670) (Leaf 620))))
    [0; -11; -22; -33; -44; -45; -54; -57; -64; -69]
    [[18]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [19]; [16]; [15]; [12]; [11]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_11_5 : stable_from Central 11 5 77.
Proof.
  apply (exact_value _ _ _ _ true [76; 76; 314; 1031; 2061; 3403; 4788; 6212; 7591; 9086; 10701; 12351; 13837] 9
    (Node (Node (Leaf 1) (Leaf 219)) (Node (Node (Leaf 484) (Leaf 682)) (Node (Leaf 1023) (Leaf 1197))))
    [0; -6; -18; -30; -42; -53; -55; -64; -68; -75; -81]
    [[21]; [0]; [20]; [19]; [16]; [15]; [12]; [11]; [0]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_12_5 : stable_from Central 12 5 89.
Proof.
  apply (exact_value _ _ _ _ true [73; 73; 163; 1036; 1920; 3247; 4670; 6120; 7571; 9130; 10825; 12447; 14377; 15951] 10
    (Node (Node (Leaf 64) (Node (Leaf 1) (Leaf 331))) (Node (Node (Leaf 780) (Leaf 854)) (Node (Leaf 1002) (Leaf
   1248))))
    [0; -6; -18; -30; -42; -54; -65; -67; -76; -80; -87; -93]
    [[23]; [0]; [22]; [21]; [18]; [17]; [14]; [13]; [0]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3];
   [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_13_5 : stable_from Central 13 5 101.
Proof.
  apply (exact_value _ _ _ _ true [67; 68; 75; 1054; 1961; 3147; 4696; 6143; 7829; 9273; 11159; 12734; 14741; 16524;
   18311] 10
    (Node (Node (Leaf 122) (Node (Leaf 1) (Leaf 380))) (Node (Node (Leaf 677) (Leaf 800)) (Node (Leaf 1090) (Leaf
   1210))))
    [0; -6; -18; -30; -42; -54; -66; -77; -79; -88; -92; -99; -105]
    [[25]; [0]; [24]; [23]; [20]; [19]; [16]; [15]; [0]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [11]; [9]; [7]; [5];
   [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_14_5 : stable_from Central 14 5 114.
Proof.
  apply (exact_value _ _ _ _ true [66; 68; 72; 1070; 2025; 3133; 4698; 6167; 8026; 9534; 11426; 13100; 15117; 16935;
   19186; 20996] 11
    (Node (Node (Leaf 145) (Node (Leaf 1) (Leaf 406))) (Node (Node (Leaf 621) (Leaf 770)) (Node (Leaf 838) (Leaf
   1081))))
    [0; -14; -28; -42; -56; -70; -71; -83; -86; -96; -101; -109; -115; -117]
    [[26]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]; [27]; [0]; [26]; [25]; [0]; [27];
   [24]; [22]; [21]; [18]; [17]; [14]; [13]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_15_5 : stable_from Central 15 5 128.
Proof.
  apply (exact_value _ _ _ _ true [67; 71; 74; 1074; 2103; 3144; 4670; 6190; 8069; 9745; 11692; 13338; 15519; 17299;
   19620; 21591; 23669] 12
    (Node (Node (Leaf 39) (Node (Leaf 168) (Leaf 559))) (Node (Node (Node (Leaf 339) (Leaf 608)) (Node (Node (Leaf 1)
   (Node (Leaf 31) (Leaf 504))) (Node (Node (Leaf 14) (Leaf 487)) (Node (Leaf 517) (Leaf 990))))) (Node (Node (Node
   (Leaf 710) (Node (Leaf 740) (Leaf 957))) (Node (Node (Leaf 467) (Leaf 684)) (Node (Leaf 714) (Leaf 931)))) (Node
   (Node (Node (Leaf 936) (Leaf 897)) (Node (Leaf 927) (Leaf 888))) (Node (Node (Leaf 1112) (Leaf 817)) (Node (Leaf 874)
   (Leaf 1000)))))))
    [0; -14; -30; -46; -62; -77; -79; -92; -96; -107; -113; -122; -123; -130; -132]
    [[28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [0]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14];
   [13]; [10]; [9]; [7]; [5]; [3]; [0]; [28]; [27]; [0]; [29]; [26]; [25]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_16_5 : stable_from Central 16 5 144.
Proof.
  apply (exact_value _ _ _ _ true [67; 74; 144; 1073; 2229; 3252; 4681; 6313; 8196; 9927; 12034; 13656; 15916; 17740;
   20074; 22078; 24668; 26722] 12
    (Node (Node (Leaf 181) (Node (Leaf 1) (Leaf 592))) (Node (Node (Leaf 706) (Node (Node (Leaf 376) (Leaf 846)) (Node
   (Leaf 644) (Leaf 1114)))) (Node (Node (Node (Leaf 874) (Leaf 1088)) (Node (Node (Leaf 630) (Leaf 997)) (Node (Leaf
   844) (Leaf 1211)))) (Node (Node (Node (Leaf 1224) (Leaf 1335)) (Node (Leaf 1182) (Leaf 1293))) (Node (Node (Leaf
   1343) (Leaf 1198)) (Node (Leaf 1467) (Leaf 1251)))))))
    [0; -14; -30; -46; -62; -78; -93; -95; -108; -112; -123; -129; -138; -139; -146; -148]
    [[30]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [0]; [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16];
   [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]; [30]; [29]; [0]; [31]; [28]; [27]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_17_5 : stable_from Central 17 5 160.
Proof.
  apply (exact_value _ _ _ _ true [67; 75; 274; 1068; 2268; 3330; 4672; 6349; 8173; 10132; 12182; 14028; 16234; 18150;
   20569; 22588; 25208; 27400; 29806] 13
    (Node (Node (Leaf 333) (Node (Leaf 132) (Leaf 558))) (Node (Node (Leaf 730) (Node (Node (Leaf 71) (Node (Leaf 1)
   (Leaf 557))) (Node (Node (Leaf 88) (Leaf 644)) (Node (Leaf 574) (Leaf 1130))))) (Node (Node (Node (Leaf 1118) (Node
   (Leaf 1048) (Leaf 1348))) (Node (Node (Leaf 879) (Leaf 1179)) (Node (Leaf 1109) (Leaf 1409)))) (Node (Node (Node
   (Leaf 1475) (Leaf 1519)) (Node (Leaf 1449) (Leaf 1493))) (Node (Node (Leaf 1774) (Leaf 1562)) (Node (Leaf 1763) (Leaf
   1934)))))))
    [0; -14; -30; -46; -62; -78; -94; -109; -111; -124; -128; -139; -145; -154; -155; -162; -164]
    [[32]; [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [0]; [33]; [30]; [29]; [26]; [25]; [22]; [21]; [18];
   [17]; [14]; [13]; [11]; [9]; [7]; [5]; [3]; [0]; [32]; [31]; [0]; [33]; [30]; [29]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (central_3_5, central_4_5, central_5_5, central_6_5, central_7_5, central_8_5, central_9_5,
   central_10_5, central_11_5, central_12_5, central_13_5, central_14_5, central_15_5, central_16_5, central_17_5).
Print Assumptions everything.
