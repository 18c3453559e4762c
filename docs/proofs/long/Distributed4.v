(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem distributed_3_4 : stable_from Distributed 3 4 11.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -10]
    [[0; 3; 5]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_4_4 : stable_from Distributed 4 4 16.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -10; -15]
    [[0; 3; 5; 7]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_5_4 : stable_from Distributed 5 4 21.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -10; -15; -20]
    [[0; 3; 5; 7; 9]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_6_4 : stable_from Distributed 6 4 27.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14; -21; -27; -29]
    [[10]; [9]; [0; 3; 5; 7; 8; 11]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_7_4 : stable_from Distributed 7 4 35.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -16; -24; -25; -31; -34]
    [[0; 3; 5; 7; 8; 11; 12]; [0]; [13]; [10]; [9]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_8_4 : stable_from Distributed 8 4 44.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27; -35; -37; -43; -47]
    [[14]; [13]; [10]; [9]; [0; 3; 5; 7; 8; 11; 12; 15]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_9_4 : stable_from Distributed 9 4 53.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27; -36; -44; -46; -52; -56]
    [[16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14; 17]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_10_4 : stable_from Distributed 10 4 62.
Proof.
  apply (exact_value _ _ _ _ true [66; 220; 792; 1706; 2524; 3590; 4784; 5894; 7142; 8531; 9907; 11213] 8
    (Node (Node (Leaf 280) (Node (Leaf 1) (Leaf 459))) (Node (Node (Leaf 682) (Leaf 884)) (Node (Leaf 1126) (Leaf
   1259))))
    [0; -9; -18; -27; -36; -45; -53; -55; -61; -65]
    [[18]; [17]; [14]; [13]; [0; 3; 5; 7; 9; 11; 12; 15; 16; 19]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_11_4 : stable_from Distributed 11 4 72.
Proof.
  apply (exact_value _ _ _ _ true [65; 191; 803; 1729; 2494; 3546; 4767; 6042; 7316; 8826; 10163; 11853; 13130] 8
    (Node (Node (Leaf 64) (Node (Leaf 1) (Leaf 289))) (Node (Node (Leaf 629) (Leaf 661)) (Node (Leaf 753) (Leaf 934))))
    [0; -11; -23; -35; -46; -48; -57; -61; -68; -74; -75]
    [[20]; [19]; [0]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [0; 3; 5; 7; 8; 11; 12; 15; 16; 19; 20]; [0]; [21];
   [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_12_4 : stable_from Distributed 12 4 84.
Proof.
  apply (exact_value _ _ _ _ true [66; 196; 807; 1763; 2534; 3522; 4795; 6146; 7572; 9034; 10477; 12121; 13752; 15189] 9
    (Node (Node (Leaf 184) (Node (Leaf 1) (Leaf 424))) (Node (Node (Leaf 610) (Leaf 777)) (Node (Leaf 838) (Leaf 807))))
    [0; -11; -23; -35; -47; -58; -60; -69; -73; -80; -86; -87]
    [[22]; [21]; [0]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14; 17; 18; 21; 22]; [0]; [23];
   [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_13_4 : stable_from Distributed 13 4 96.
Proof.
  apply (exact_value _ _ _ _ true [64; 177; 806; 1794; 2625; 3516; 4823; 6231; 7696; 9312; 10730; 12504; 14070; 16091;
   17571] 10
    (Node (Node (Leaf 149) (Node (Leaf 1) (Leaf 393))) (Node (Node (Leaf 707) (Leaf 843)) (Node (Leaf 1084) (Leaf
   1243))))
    [0; -11; -23; -35; -47; -59; -70; -72; -81; -85; -92; -98; -99]
    [[24]; [23]; [0]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20; 23; 24]; [0];
   [25]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_14_4 : stable_from Distributed 14 4 108.
Proof.
  apply (exact_value _ _ _ _ true [66; 169; 812; 1789; 2746; 3584; 4820; 6333; 7842; 9595; 10967; 12899; 14433; 16521;
   18227; 20124] 10
    (Node (Node (Leaf 157) (Node (Leaf 1) (Leaf 375))) (Node (Node (Leaf 595) (Leaf 713)) (Node (Leaf 999) (Leaf
   1256))))
    [0; -11; -23; -35; -47; -59; -71; -82; -84; -93; -97; -104; -110; -111]
    [[26]; [25]; [0]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [0; 3; 5; 7; 9; 11; 13; 14; 17; 18; 21; 22; 25; 26];
   [0]; [27]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_15_4 : stable_from Distributed 15 4 122.
Proof.
  apply (exact_value _ _ _ _ true [72; 151; 808; 1787; 2772; 3676; 4803; 6345; 7848; 9722; 11214; 13122; 14772; 16899;
   18622; 21000; 22874] 11
    (Node (Node (Leaf 1027) (Node (Node (Leaf 1) (Node (Leaf 316) (Node (Leaf 568) (Leaf 1012)))) (Node (Node (Leaf 321)
   (Leaf 760)) (Node (Leaf 1076) (Node (Leaf 1757) (Leaf 1771)))))) (Node (Node (Node (Leaf 1387) (Node (Node (Leaf 972)
   (Leaf 1446)) (Node (Leaf 1412) (Leaf 1886)))) (Node (Node (Node (Leaf 719) (Leaf 1193)) (Node (Leaf 1159) (Leaf
   1633))) (Node (Node (Leaf 1219) (Leaf 1693)) (Node (Leaf 1659) (Leaf 2133))))) (Node (Node (Node (Node (Leaf 1679)
   (Leaf 1897)) (Node (Leaf 1863) (Leaf 2081))) (Node (Node (Leaf 1667) (Leaf 1885)) (Node (Leaf 1851) (Leaf 2069))))
   (Node (Node (Node (Leaf 2213) (Leaf 2175)) (Node (Leaf 2141) (Leaf 2103))) (Node (Node (Leaf 2162) (Leaf 1868)) (Node
   (Leaf 2173) (Leaf 2111)))))))
    [0; -8; -22; -36; -50; -64; -77; -79; -90; -94; -103; -109; -116; -122; -125]
    [[28]; [27]; [0]; [29]; [26]; [25]; [1]; [28]; [27]; [24]; [22]; [21]; [18]; [17]; [14]; [13]; [0; 3; 5; 7; 9; 11;
   12; 15; 16; 19; 20; 23; 24; 26; 29]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (distributed_3_4, distributed_4_4, distributed_5_4, distributed_6_4, distributed_7_4,
   distributed_8_4, distributed_9_4, distributed_10_4, distributed_11_4, distributed_12_4, distributed_13_4,
   distributed_14_4, distributed_15_4).
Print Assumptions everything.
