/* Counter flushing round a ring of N lossy channels of capacity 1, with K values, on SPIN's own channels.

   It asks that every fair run comes to keep one token for ever. It is reduced by hand, as an expert would:
   - Adding one amount to every value changes nothing, so machine 0 starts with 0.
   - A machine that resends again and again fills its queue again and again. So a fair run is taken to be one in
     which every machine receives again and again, which `turn` keeps track of. That admits every run that is
     fair to each message, and needs no strong fairness. */

chan msg[N] = [1] of { byte };
byte x[N];

/* The machine whose next receipt is awaited. N stands for the next state without exactly one token. */
byte turn;

#define token(i) (i < N && (x[i % N] == x[(i + N - 1) % N]) == (i == 0))
#define lapse (turn == N && token(0) + token(1) + token(2) + token(3) + token(4) + token(5) != 1)
#define next msg[(i + 1) % N]

proctype machine(byte i) {
  byte v;
  do
  :: d_step {
       turn = (lapse -> 0 : turn);
       if
       :: nfull(next) -> next ! x[i]
       :: full(next)
       fi
     }
  :: d_step {
       nempty(msg[i]);
       turn = (lapse -> 0 : turn);
       msg[i] ? _
     }
  :: d_step {
       nempty(msg[i]);
       turn = (lapse -> 0 : turn);
       msg[i] ? v;
       if
       :: i == 0 && v == x[0] -> x[0] = (x[0] + 1) % K
       :: i > 0 -> x[i] = v
       :: else
       fi;
       v = 0;
       turn = (turn == i -> i + 1 : turn)
     }
  od
}

init {
  byte i, v;
  atomic {
    for (i : 0 .. N - 1) {
      select (v : 0 .. K - 1);
      x[i] = (i > 0 -> v : 0);
      select (v : 0 .. K);
      if
      :: v < K -> msg[i] ! v
      :: else
      fi
    }
    v = 0;
    for (i : 0 .. N - 1) {
      run machine(i)
    }
  }
}

never {
  do
  :: lapse -> accept: skip
  :: else
  od
}
