(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem central_3_4 : stable_from Central 3 4 7.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -10]
    [[5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_4_4 : stable_from Central 4 4 12.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -10; -15]
    [[7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_5_4 : stable_from Central 5 4 17.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -10; -15; -20]
    [[9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_6_4 : stable_from Central 6 4 24.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -12; -19; -25; -27]
    [[10]; [9]; [0]; [11]; [8]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_7_4 : stable_from Central 7 4 32.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -16; -24; -25; -31; -34]
    [[12]; [11]; [8]; [7]; [5]; [3]; [0]; [13]; [10]; [9]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_8_4 : stable_from Central 8 4 40.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -16; -24; -32; -33; -39; -42]
    [[14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [15]; [12]; [11]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_9_4 : stable_from Central 9 4 49.
Proof.
  apply (exact_value _ _ _ _ true [98; 251; 780; 1678; 2775; 3888; 5040; 6211; 7570; 8614] 7
    (Node (Node (Leaf 60) (Node (Leaf 1) (Leaf 296))) (Node (Node (Leaf 545) (Leaf 584)) (Node (Leaf 620) (Leaf 565))))
    [0; -5; -14; -23; -32; -40; -42; -48; -52]
    [[16]; [15]; [12]; [11]; [0]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_10_4 : stable_from Central 10 4 59.
Proof.
  apply (exact_value _ _ _ _ true [70; 112; 784; 1568; 2669; 3839; 5038; 6232; 7637; 8999; 10237] 8
    (Node (Node (Leaf 207) (Node (Leaf 1) (Leaf 424))) (Node (Node (Leaf 593) (Leaf 760)) (Node (Leaf 969) (Leaf 989))))
    [0; -9; -19; -29; -39; -48; -50; -57; -61; -62]
    [[18]; [16]; [15]; [12]; [11]; [0]; [18]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [19]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_11_4 : stable_from Central 11 4 69.
Proof.
  apply (exact_value _ _ _ _ true [65; 74; 797; 1562; 2620; 3839; 5169; 6402; 7910; 9241; 10944; 12239] 8
    (Node (Node (Leaf 99) (Node (Leaf 1) (Leaf 332))) (Node (Node (Leaf 615) (Leaf 690)) (Node (Leaf 808) (Leaf 1035))))
    [0; -8; -20; -32; -43; -45; -54; -58; -65; -71; -72]
    [[20]; [19]; [0]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [1]; [20]; [19]; [16]; [15]; [12]; [11]; [8]; [7]; [5];
   [3]; [0]; [21]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_12_4 : stable_from Central 12 4 81.
Proof.
  apply (exact_value _ _ _ _ true [65; 70; 809; 1608; 2602; 3852; 5231; 6640; 8081; 9528; 11187; 12797; 14306] 9
    (Node (Node (Leaf 220) (Node (Leaf 1) (Leaf 441))) (Node (Node (Leaf 484) (Leaf 668)) (Node (Leaf 751) (Leaf 719))))
    [0; -8; -20; -32; -44; -55; -57; -66; -70; -77; -83; -84]
    [[22]; [21]; [0]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [1]; [22]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [7];
   [5]; [3]; [0]; [23]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_13_4 : stable_from Central 13 4 93.
Proof.
  apply (exact_value _ _ _ _ true [67; 70; 818; 1724; 2597; 3879; 5312; 6747; 8335; 9762; 11525; 13092; 15075; 16651] 10
    (Node (Node (Leaf 141) (Node (Leaf 1) (Leaf 395))) (Node (Node (Leaf 742) (Leaf 880)) (Node (Leaf 1022) (Leaf
   1272))))
    [0; -8; -20; -32; -44; -56; -67; -69; -78; -82; -89; -95; -96]
    [[24]; [23]; [0]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [1]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11];
   [9]; [7]; [5]; [3]; [0]; [25]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_14_4 : stable_from Central 14 4 105.
Proof.
  apply (exact_value _ _ _ _ true [71; 76; 809; 1772; 2643; 3853; 5371; 6869; 8567; 9993; 11873; 13458; 15471; 17259;
   19089] 10
    (Node (Node (Leaf 134) (Node (Leaf 1) (Leaf 376))) (Node (Node (Leaf 644) (Leaf 763)) (Node (Leaf 1013) (Leaf
   1176))))
    [0; -8; -20; -32; -44; -56; -68; -79; -81; -90; -94; -101; -107; -108]
    [[26]; [25]; [0]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [1]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13];
   [11]; [9]; [7]; [5]; [3]; [0]; [27]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_15_4 : stable_from Central 15 4 119.
Proof.
  apply (exact_value _ _ _ _ true [72; 192; 809; 1804; 2747; 3861; 5395; 6902; 8743; 10265; 12132; 13831; 15869; 17689;
   19943; 21709] 11
    (Node (Node (Leaf 122) (Node (Leaf 1) (Leaf 360))) (Node (Node (Leaf 555) (Leaf 658)) (Node (Leaf 733) (Leaf 939))))
    [0; -5; -19; -33; -47; -61; -74; -76; -87; -91; -100; -106; -113; -119; -122]
    [[28]; [27]; [0]; [29]; [26]; [25]; [0]; [28]; [27]; [24]; [22]; [21]; [18]; [17]; [14]; [13]; [0]; [29]; [26];
   [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_16_4 : stable_from Central 16 4 133.
Proof.
  apply (exact_value _ _ _ _ true [73; 108; 810; 1817; 2800; 3875; 5373; 6902; 8850; 10467; 12465; 14058; 16312; 18081;
   20426; 22377; 24437] 12
    (Node (Node (Leaf 352) (Leaf 590)) (Node (Node (Leaf 666) (Node (Node (Leaf 9) (Node (Leaf 32) (Leaf 513))) (Node
   (Node (Leaf 1) (Leaf 482)) (Node (Leaf 506) (Leaf 987))))) (Node (Node (Node (Leaf 700) (Node (Leaf 724) (Leaf 949)))
   (Node (Node (Leaf 437) (Leaf 662)) (Node (Leaf 686) (Leaf 911)))) (Node (Node (Node (Leaf 937) (Leaf 906)) (Node
   (Leaf 930) (Leaf 899))) (Node (Node (Leaf 1108) (Leaf 821)) (Node (Leaf 884) (Leaf 966)))))))
    [0; -16; -32; -48; -64; -65; -79; -82; -94; -99; -109; -116; -124; -126; -132; -135]
    [[30]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [31]; [28]; [27]; [0];
   [30]; [29]; [26]; [25]; [0]; [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_17_4 : stable_from Central 17 4 149.
Proof.
  apply (exact_value _ _ _ _ true [74; 75; 816; 1813; 2836; 3944; 5347; 6885; 8890; 10545; 12716; 14335; 16593; 18455;
   20815; 22805; 25384; 27512] 12
    (Node (Node (Leaf 1) (Leaf 478)) (Node (Node (Leaf 687) (Node (Node (Leaf 329) (Leaf 804)) (Node (Leaf 561) (Leaf
   1036)))) (Node (Node (Node (Leaf 810) (Leaf 1029)) (Node (Node (Leaf 529) (Leaf 835)) (Node (Leaf 748) (Leaf 1054))))
   (Node (Node (Node (Leaf 1070) (Leaf 1120)) (Node (Leaf 1033) (Leaf 1083))) (Node (Node (Leaf 1182) (Leaf 976)) (Node
   (Leaf 1252) (Leaf 1062)))))))
    [0; -16; -32; -48; -64; -80; -81; -95; -98; -110; -115; -125; -132; -140; -142; -148; -151]
    [[32]; [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]; [33]; [30]; [29];
   [0]; [32]; [31]; [28]; [27]; [0]; [33]; [30]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_18_4 : stable_from Central 18 4 165.
Proof.
  apply (exact_value _ _ _ _ true [75; 75; 810; 1805; 2861; 4026; 5333; 6883; 8867; 10725; 12852; 14665; 16903; 18818;
   21283; 23287; 25901; 28087; 30603] 13
    (Node (Node (Leaf 1) (Leaf 247)) (Node (Node (Leaf 768) (Node (Node (Leaf 423) (Leaf 878)) (Node (Leaf 651) (Leaf
   1106)))) (Node (Node (Node (Leaf 1230) (Leaf 1429)) (Node (Node (Leaf 946) (Leaf 1247)) (Node (Leaf 1145) (Leaf
   1446)))) (Node (Node (Node (Leaf 1485) (Leaf 1530)) (Node (Leaf 1428) (Leaf 1473))) (Node (Node (Leaf 1741) (Leaf
   1530)) (Node (Leaf 1722) (Leaf 1770)))))))
    [0; -16; -32; -48; -64; -80; -96; -97; -111; -114; -126; -131; -141; -148; -156; -158; -164; -167]
    [[34]; [33]; [30]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [11]; [9]; [7]; [5]; [3]; [0]; [35]; [32];
   [31]; [0]; [34]; [33]; [30]; [29]; [0]; [35]; [32]; [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (central_3_4, central_4_4, central_5_4, central_6_4, central_7_4, central_8_4, central_9_4,
   central_10_4, central_11_4, central_12_4, central_13_4, central_14_4, central_15_4, central_16_4, central_17_4,
   central_18_4).
Print Assumptions everything.
