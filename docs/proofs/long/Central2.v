(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem central_21_2 : stable_from Central 21 2 188.
Proof.
  apply (exact_value _ _ _ _ false [567; 1296; 2171; 3305; 4412; 5681; 7306; 9214; 11206; 13349; 15361; 17648; 19531;
   22072; 24144; 26751; 28977; 31829; 34243] 14
    (Node (Node (Leaf 766) (Node (Leaf 1301) (Node (Leaf 1235) (Leaf 1742)))) (Node (Node (Node (Leaf 1154) (Leaf 1843))
   (Node (Node (Leaf 900) (Node (Leaf 646) (Leaf 1340))) (Node (Node (Node (Leaf 1) (Leaf 566)) (Node (Leaf 695) (Leaf
   1260))) (Node (Node (Leaf 514) (Leaf 1079)) (Node (Node (Leaf 952) (Leaf 1661)) (Node (Node (Leaf 1148) (Leaf 1362))
   (Node (Leaf 1342) (Leaf 2071)))))))) (Node (Node (Node (Node (Leaf 1369) (Leaf 1807)) (Node (Leaf 1370) (Node (Leaf
   1479) (Node (Leaf 1552) (Node (Leaf 2005) (Leaf 1850)))))) (Node (Node (Node (Leaf 764) (Node (Leaf 837) (Node (Leaf
   1290) (Leaf 1135)))) (Node (Node (Leaf 946) (Node (Leaf 1399) (Leaf 1244))) (Node (Node (Leaf 1472) (Leaf 1317))
   (Node (Leaf 1925) (Leaf 1770))))) (Node (Node (Leaf 962) (Node (Node (Leaf 1035) (Leaf 880)) (Node (Leaf 1488) (Leaf
   1333)))) (Node (Node (Leaf 1144) (Node (Leaf 1597) (Leaf 1442))) (Node (Node (Leaf 1670) (Leaf 1515)) (Node (Leaf
   2123) (Leaf 1968))))))) (Node (Node (Node (Node (Leaf 1827) (Node (Leaf 1644) (Node (Leaf 1624) (Leaf 1841)))) (Node
   (Node (Node (Leaf 1536) (Leaf 1753)) (Node (Leaf 1733) (Leaf 1950))) (Node (Node (Leaf 1550) (Leaf 1767)) (Node (Leaf
   1747) (Leaf 1964))))) (Node (Node (Node (Node (Leaf 843) (Leaf 1060)) (Node (Leaf 1040) (Leaf 1257))) (Node (Node
   (Leaf 857) (Leaf 1074)) (Node (Leaf 1054) (Leaf 1271)))) (Node (Node (Node (Leaf 966) (Leaf 1183)) (Node (Leaf 1163)
   (Leaf 1380))) (Node (Node (Leaf 980) (Leaf 1197)) (Node (Leaf 1364) (Leaf 1394)))))) (Node (Node (Node (Node (Node
   (Leaf 1944) (Leaf 1905)) (Node (Leaf 1885) (Leaf 1846))) (Node (Node (Leaf 1446) (Leaf 1407)) (Node (Leaf 1387) (Leaf
   1348)))) (Node (Node (Node (Leaf 1555) (Leaf 1516)) (Node (Leaf 1496) (Leaf 1457))) (Node (Node (Leaf 1057) (Leaf
   1117)) (Node (Leaf 1284) (Leaf 1314))))) (Node (Node (Node (Node (Leaf 1882) (Leaf 1587)) (Node (Leaf 1567) (Leaf
   1272))) (Node (Node (Leaf 872) (Leaf 577)) (Node (Leaf 847) (Leaf 1073)))) (Node (Node (Node (Leaf 1669) (Leaf 1118))
   (Node (Leaf 1143) (Leaf 1810))) (Node (Node (Leaf 1618) (Leaf 1511)) (Node (Leaf 1491) (Leaf 2220))))))))))
    [0; -5; -21; -37; -53; -69; -85; -101; -116; -118; -131; -135; -146; -152; -161; -169; -176; -179; -184; -188; -189]
    [[40]; [39]; [0]; [41]; [38]; [37]; [34]; [33]; [0]; [40]; [39]; [0]; [41]; [38]; [36]; [35]; [32]; [31]; [0]; [40];
   [39]; [0]; [41]; [38]; [37]; [34]; [33]; [30]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [0]; [40]; [39]; [36]; [35];
   [32]; [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [13]; [11]; [9]; [7]; [5]; [3]; [0]; [41]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (central_21_2).
Print Assumptions everything.
