(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem central_3_8 : stable_from Central 3 8 11.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18]
    [[5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_4_8 : stable_from Central 4 8 20.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27]
    [[7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_5_8 : stable_from Central 5 8 29.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27; -36]
    [[9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_6_8 : stable_from Central 6 8 38.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27; -36; -45]
    [[11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_7_8 : stable_from Central 7 8 47.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27; -36; -45; -54]
    [[13]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_8_8 : stable_from Central 8 8 58.
Proof.
  apply (exact_value _ _ _ _ true [71; 74; 196; 393; 666; 947; 1805; 3201; 4425; 5963; 7445; 9020; 9874] 0
    (Leaf 1)
    [0; -9; -20; -31; -42; -53; -63; -65]
    [[14]; [13]; [0]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_9_8 : stable_from Central 9 8 69.
Proof.
  apply (exact_value _ _ _ _ true [60; 63; 159; 408; 678; 1159; 1794; 3266; 4658; 6238; 7868; 9615; 11440; 12715] 10
    (Node (Node (Leaf 168) (Node (Leaf 1) (Leaf 375))) (Node (Node (Leaf 602) (Leaf 720)) (Node (Leaf 928) (Leaf
   1078))))
    [0; -9; -20; -31; -42; -53; -64; -74; -76]
    [[16]; [15]; [0]; [17]; [14]; [13]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_10_8 : stable_from Central 10 8 82.
Proof.
  apply (exact_value _ _ _ _ true [53; 60; 185; 442; 710; 1466; 1792; 3331; 4967; 6534; 8306; 10137; 12001; 13970;
   15585] 10
    (Node (Node (Leaf 93) (Node (Leaf 1) (Leaf 238))) (Node (Node (Leaf 347) (Leaf 328)) (Node (Leaf 450) (Leaf 607))))
    [0; -9; -22; -35; -48; -61; -73; -75; -85; -89]
    [[18]; [17]; [14]; [13]; [0]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_11_8 : stable_from Central 11 8 95.
Proof.
  apply (exact_value _ _ _ _ true [58; 72; 230; 514; 863; 1250; 1793; 3449; 5192; 6941; 8640; 10595; 12491; 14493;
   16555; 18338] 11
    (Node (Node (Leaf 48) (Node (Leaf 1) (Leaf 246))) (Node (Node (Leaf 369) (Leaf 358)) (Node (Leaf 437) (Leaf 587))))
    [0; -9; -22; -35; -48; -61; -74; -86; -88; -98; -102]
    [[20]; [19]; [16]; [15]; [0]; [21]; [18]; [17]; [14]; [13]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_12_8 : stable_from Central 12 8 110.
Proof.
  apply (exact_value _ _ _ _ true [57; 101; 263; 565; 865; 1075; 1795; 3516; 5424; 7160; 9070; 10921; 12976; 14978;
   17092; 19269; 21326] 12
    (Node (Node (Leaf 60) (Node (Leaf 1) (Leaf 296))) (Node (Node (Leaf 530) (Leaf 569)) (Node (Leaf 588) (Leaf 646))))
    [0; -9; -24; -39; -54; -69; -83; -85; -97; -101; -111; -117]
    [[22]; [21]; [18]; [17]; [14]; [13]; [0]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_13_8 : stable_from Central 13 8 126.
Proof.
  apply (exact_value _ _ _ _ true [54; 98; 286; 533; 764; 946; 1795; 3600; 5515; 7465; 9387; 11335; 13371; 15459; 17642;
   19780; 22213; 24359] 12
    (Node (Node (Leaf 52) (Node (Leaf 1) (Leaf 338))) (Node (Node (Leaf 858) (Leaf 939)) (Node (Leaf 1026) (Leaf
   1016))))
    [0; -16; -32; -48; -64; -80; -81; -95; -98; -110; -115; -125; -132]
    [[24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]; [25]; [22]; [21]; [18]; [17]; [14]; [13];
   [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_14_8 : stable_from Central 14 8 142.
Proof.
  apply (exact_value _ _ _ _ true [57; 113; 293; 481; 667; 909; 1796; 3611; 5566; 7640; 9660; 11700; 13757; 15822;
   18134; 20232; 22745; 25029; 27524] 13
    (Node (Leaf 1) (Node (Node (Leaf 316) (Leaf 514)) (Node (Leaf 806) (Leaf 898))))
    [0; -16; -32; -48; -64; -80; -96; -97; -111; -114; -126; -131; -141; -148]
    [[26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [11]; [9]; [7]; [5]; [3]; [0]; [27]; [24]; [23]; [20]; [19]; [16];
   [15]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_15_8 : stable_from Central 15 8 159.
Proof.
  apply (exact_value _ _ _ _ true [69; 172; 310; 453; 645; 913; 1793; 3633; 5585; 7747; 9872; 11938; 14163; 16218;
   18537; 20803; 23292; 25625; 28370; 30899] 14
    (Node (Node (Leaf 1) (Leaf 299)) (Node (Node (Leaf 961) (Leaf 1070)) (Node (Leaf 1209) (Leaf 1486))))
    [0; -9; -26; -43; -60; -77; -94; -110; -112; -126; -130; -142; -148; -158; -166]
    [[28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [0]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [11];
   [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (central_3_8, central_4_8, central_5_8, central_6_8, central_7_8, central_8_8, central_9_8,
   central_10_8, central_11_8, central_12_8, central_13_8, central_14_8, central_15_8).
Print Assumptions everything.
