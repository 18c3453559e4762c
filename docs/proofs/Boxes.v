(* What the two finite checks of the walks theorem share: the standard tiers, and a way to bound a quantity over
   all stretches.

   A stretch is a point (i, j) with 2 j <= i, for its length and its shorter part. A box of such points is halved
   until its bound is no greater than the greatest found so far. *)
Require Export Walks.

(* The threshold is in sixtieths of N.  The strides in the j-th sixtieth have the budget (beta j / 4000) N. *)
Definition listed_tier q w (b : list Z) := Build_tier q w (fun j => nth (Z.to_nat (Z.min j 59)) b 0).
Definition standard := [
  listed_tier 40 404
    [63; 122; 183; 239; 289; 357; 408; 461; 478; 521; 631; 667; 701; 716; 717; 750; 750; 750; 750; 766; 817;
     850; 900; 916; 920; 976; 1287; 1301; 1312; 1316; 1323; 1327; 1327; 1327; 1327; 1327; 1327; 1327; 1332;
     1333; 2734; 2775; 2867; 2868; 2880; 2954; 2955; 2955; 2957; 2960; 2961; 2963; 2964; 2966; 2968; 2969;
     2969; 2969; 2970; 2970];
  listed_tier 43 281
    [63; 123; 184; 239; 299; 358; 413; 471; 499; 544; 646; 667; 713; 717; 766; 766; 766; 766; 766; 767; 850;
     898; 915; 1014; 1289; 1300; 1309; 1333; 1333; 1334; 1334; 1334; 1334; 1334; 1334; 1334; 1334; 1334; 1334;
     1367; 1432; 1433; 1433; 2890; 3000; 3067; 3068; 3068; 3119; 3140; 3146; 3148; 3178; 3182; 3185; 3186;
     3186; 3186; 3186; 3187];
  listed_tier 46 315
    [63; 123; 185; 239; 300; 358; 421; 474; 500; 555; 650; 679; 716; 726; 767; 767; 767; 767; 767; 779; 883;
     912; 925; 1296; 1305; 1332; 1333; 1334; 1362; 1367; 1380; 1388; 1388; 1388; 1388; 1388; 1388; 1388; 1412;
     1429; 1434; 1434; 1434; 1533; 1533; 1533; 3111; 3133; 3267; 3326; 3384; 3401; 3445; 3458; 3468; 3469;
     3469; 3469; 3469; 3470]].

Section Boxes.
Variable bound : Z -> Z -> Z -> Z -> Z.
Fixpoint boxes (fuel : nat) i i' j j' best :=
  if i' <? 2 * j then best else let b := bound i i' j j' in
  if b <=? best then best else match fuel with O => b | S h =>
    if j' - j <=? 8 * (i' - i)
    then if i' <=? i then b else let m := (i + i') / 2 in boxes h i m j j' (boxes h (m + 1) i' j j' best)
    else let m := (j + j') / 2 in boxes h i i' j m (boxes h i i' (m + 1) j' best) end.

Lemma boxes_ge fuel : forall i i' j j' best, best <= boxes fuel i i' j j' best.
Proof.
  induction fuel; intros; cbn [boxes]; cases; try lia; (eapply Z.le_trans; [|apply IHfuel]); apply IHfuel.
Qed.

Lemma boxes_sound a b fuel X : 2 * b <= a -> forall i i' j j' best, i <= a <= i' -> j <= b <= j' ->
  boxes fuel i i' j j' best <= X ->
  exists u u' w w', i <= u <= a /\ a <= u' <= i' /\ j <= w <= b /\ b <= w' /\ bound u u' w w' <= X.
Proof.
  intro. induction fuel as [|h IH]; intros i i' j j' best ? ?; cbn [boxes]; cases; intro G;
    try (exists i, i', j, j'; lia); pose proof (Z.le_trans _ _ _ (boxes_ge _ _ _ _ _ _) G) as G'.
  - assert (i <= (i + i') / 2 < i') by (Z.div_mod_to_equations; lia).
    destruct (Z_le_dec a ((i + i') / 2)); [apply IH in G as K|apply IH in G' as K]; try lia;
      destruct K as (u & u' & w & w' & ?); exists u, u', w, w'; lia.
  - assert (j <= (j + j') / 2) by (Z.div_mod_to_equations; lia).
    destruct (Z_le_dec b ((j + j') / 2)); [apply IH in G as K|apply IH in G' as K]; try lia;
      destruct K as (u & u' & w & w' & ?); exists u, u', w, w'; lia.
Qed.
End Boxes.
