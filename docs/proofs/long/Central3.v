(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem central_13_3 : stable_from Central 13 3 85.
Proof.
  apply (exact_value _ _ _ _ true [75; 553; 1305; 2069; 3083; 4316; 5753; 7106; 8600; 10073; 11722; 13347; 14829] 9
    (Node (Node (Leaf 157) (Node (Leaf 1) (Leaf 362))) (Node (Node (Leaf 417) (Leaf 522)) (Node (Leaf 616) (Leaf 563))))
    [0; -10; -22; -34; -46; -57; -59; -68; -72; -79; -80; -85; -87]
    [[24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [0]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [7]; [5];
   [3]; [0]; [24]; [23]; [0]; [25]; [22]; [21]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_14_3 : stable_from Central 14 3 97.
Proof.
  apply (exact_value _ _ _ _ true [73; 551; 1309; 2104; 3068; 4275; 5783; 7241; 8827; 10286; 12061; 13630; 15619; 17161]
   10
    (Node (Node (Leaf 111) (Node (Leaf 1) (Leaf 379))) (Node (Node (Leaf 896) (Leaf 990)) (Node (Leaf 1159) (Leaf
   1355))))
    [0; -10; -22; -34; -46; -58; -69; -71; -80; -84; -91; -92; -97; -99]
    [[26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [0]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9];
   [7]; [5]; [3]; [0]; [26]; [25]; [0]; [27]; [24]; [23]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_15_3 : stable_from Central 15 3 109.
Proof.
  apply (exact_value _ _ _ _ true [72; 554; 1298; 2160; 3090; 4232; 5766; 7308; 9026; 10455; 12326; 13951; 15959; 17742;
   19506] 10
    (Node (Node (Leaf 1) (Leaf 208)) (Node (Node (Leaf 678) (Leaf 766)) (Node (Leaf 1178) (Leaf 1336))))
    [0; -10; -22; -34; -46; -58; -70; -81; -83; -92; -96; -103; -104; -109; -111]
    [[28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [0]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [11];
   [9]; [7]; [5]; [3]; [0]; [28]; [27]; [0]; [29]; [26]; [25]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_16_3 : stable_from Central 16 3 123.
Proof.
  apply (exact_value _ _ _ _ true [71; 553; 1299; 2207; 3131; 4212; 5739; 7315; 9113; 10710; 12550; 14284; 16336; 18123;
   20392; 22201] 11
    (Node (Node (Leaf 54) (Node (Leaf 1) (Leaf 311))) (Node (Node (Leaf 655) (Leaf 709)) (Node (Leaf 975) (Leaf 1245))))
    [0; -7; -21; -35; -49; -63; -76; -78; -89; -93; -102; -108; -115; -116; -121; -125]
    [[31]; [0]; [30]; [29]; [26]; [25]; [0]; [31]; [28]; [27]; [24]; [22]; [21]; [18]; [17]; [14]; [13]; [0]; [30];
   [29]; [26]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]; [31]; [28]; [27]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_17_3 : stable_from Central 17 3 137.
Proof.
  apply (exact_value _ _ _ _ true [68; 554; 1306; 2242; 3183; 4218; 5731; 7309; 9266; 10909; 12899; 14529; 16747; 18490;
   20834; 22788; 24826] 12
    (Node (Node (Leaf 165) (Leaf 430)) (Node (Node (Leaf 585) (Node (Node (Leaf 9) (Node (Leaf 22) (Leaf 485))) (Node
   (Node (Leaf 1) (Leaf 464)) (Node (Leaf 477) (Leaf 940))))) (Node (Node (Node (Leaf 748) (Node (Leaf 761) (Leaf 968)))
   (Node (Node (Leaf 484) (Leaf 691)) (Node (Leaf 704) (Leaf 911)))) (Node (Node (Node (Leaf 1023) (Leaf 974)) (Node
   (Leaf 987) (Leaf 938))) (Node (Node (Leaf 1135) (Leaf 830)) (Node (Leaf 897) (Leaf 892)))))))
    [0; -4; -20; -36; -52; -67; -69; -82; -86; -97; -103; -112; -120; -127; -130; -135; -139]
    [[33]; [0]; [32]; [31]; [28]; [27]; [0]; [33]; [0]; [32]; [30]; [29]; [26]; [25]; [0]; [33]; [0]; [32]; [31]; [28];
   [27]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [0]; [33]; [30]; [29]; [26]; [25]; [22]; [21]; [18]; [17];
   [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_18_3 : stable_from Central 18 3 153.
Proof.
  apply (exact_value _ _ _ _ true [64; 560; 1316; 2239; 3267; 4275; 5763; 7345; 9346; 11088; 13193; 14876; 17072; 18961;
   21263; 23299; 25838; 28000] 12
    (Node (Node (Leaf 1) (Node (Leaf 121) (Leaf 538))) (Node (Node (Node (Leaf 632) (Leaf 899)) (Node (Leaf 793) (Leaf
   1060))) (Node (Node (Leaf 1065) (Node (Node (Leaf 603) (Leaf 911)) (Node (Leaf 820) (Leaf 1128)))) (Node (Node (Node
   (Leaf 1178) (Leaf 1230)) (Node (Leaf 1139) (Leaf 1191))) (Node (Node (Leaf 1313) (Leaf 1109)) (Node (Leaf 1386) (Leaf
   1137)))))))
    [0; -4; -20; -36; -52; -68; -83; -85; -98; -102; -113; -119; -128; -136; -143; -146; -151; -155]
    [[35]; [0]; [34]; [33]; [30]; [29]; [0]; [35]; [0]; [34]; [32]; [31]; [28]; [27]; [0]; [35]; [0]; [34]; [33]; [30];
   [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [0]; [35]; [32]; [31]; [28]; [27]; [24]; [23]; [20]; [19];
   [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_19_3 : stable_from Central 19 3 169.
Proof.
  apply (exact_value _ _ _ _ true [64; 564; 1308; 2199; 3309; 4358; 5717; 7365; 9284; 11223; 13312; 15159; 17367; 19280;
   21720; 23746; 26335; 28547; 31087] 13
    (Node (Node (Leaf 1) (Node (Leaf 107) (Leaf 505))) (Node (Node (Node (Leaf 599) (Leaf 854)) (Node (Node (Leaf 188)
   (Node (Leaf 122) (Leaf 675))) (Node (Node (Leaf 187) (Leaf 740)) (Node (Leaf 674) (Leaf 1227))))) (Node (Node (Node
   (Leaf 1293) (Node (Leaf 1227) (Leaf 1524))) (Node (Node (Leaf 1036) (Leaf 1333)) (Node (Leaf 1267) (Leaf 1564))))
   (Node (Node (Node (Leaf 1700) (Leaf 1741)) (Node (Leaf 1675) (Leaf 1716))) (Node (Node (Leaf 1994) (Leaf 1779)) (Node
   (Leaf 2162) (Leaf 2326)))))))
    [0; -4; -20; -36; -52; -68; -84; -99; -101; -114; -118; -129; -135; -144; -152; -159; -162; -167; -171]
    [[37]; [0]; [36]; [35]; [32]; [31]; [0]; [37]; [0]; [36]; [34]; [33]; [30]; [29]; [0]; [37]; [0]; [36]; [35]; [32];
   [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [0]; [37]; [34]; [33]; [30]; [29]; [26]; [25]; [22]; [21];
   [18]; [17]; [14]; [13]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (central_13_3, central_14_3, central_15_3, central_16_3, central_17_3, central_18_3,
   central_19_3).
Print Assumptions everything.
