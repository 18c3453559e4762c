//! Known values, the forms that random files lack, and what a user is shown or told.

use selfstab::{
    Algorithm, Check, Demon, Engine, ExportFormat, Fairness, Instance, Limits, Options, Params,
    Scenario, TimeUnit, Verdict,
};
use serde_json::{Value, json};

use crate::graphs::on;

/// Machine 0 asks and machine 1 answers, in messages of two fields. Nothing is sent on `idle`.
const ASKING: &str = "
enum Ask, Reply
chain 2
var x in 0..1
channel msg(kind in {Ask, Reply}, v in 0..1) capacity 2 lossy
channel idle capacity 3
machine 0 {
  ask: true -> send msg(Ask, 0) to 1, send msg(Ask, 1) to 1
  learn: receive msg(kind, v) from 1: kind == Reply -> x[0] := v
}
machine 1 { answer: receive msg(kind, _) from 0: kind == Ask -> send msg(Reply, x[1]) to 0 }
fair weak ask
legal x[0] == x[1] and all((kind, v) in msg[1, 0] where kind == Reply: v == x[1])
safe length(idle[0, 1]) == 0
";

fn builtin(name: &str) -> Algorithm {
    Algorithm::builtin(name).unwrap()
}

fn file(text: &str) -> Algorithm {
    Algorithm::from_source("mine", text).unwrap()
}

fn check(text: &str, params: &Params, options: &Options) -> Result<Check, selfstab::Error> {
    selfstab::check(&Algorithm::from_source("mine", text)?, params, options)
}

#[test]
fn counter_flushing_needs_a_value_for_each_place_but_one_and_machines_that_resend() {
    let flushing = builtin("flushing");
    let least = selfstab::min_k(&flushing, &Params::new().n(3).k(2..=6), &Options::new());
    assert_eq!(least.unwrap().min_k(), Some(5));
    let unfair = flushing.source().replace("fair weak resend", "");
    let found = check(&unfair, &Params::new().n(3).k(5), &Options::new()).unwrap();
    assert_eq!(found.verdict(), Verdict::Fails);
    assert!(found.scope().unwrap().ends_with("a message sent to a full queue is lost"));
}

#[test]
fn the_alternating_bit_needs_two_labels_for_each_place_in_a_queue() {
    for capacity in 1..=2 {
        let params = Params::new().set("C", capacity).k(1..=5);
        let least = selfstab::min_k(&builtin("alternating-bit"), &params, &Options::new());
        assert_eq!(least.unwrap().min_k(), Some(2 * capacity));
    }
}

#[test]
fn each_content_of_a_queue_is_one_state() {
    // There are 1 + 4 + 16 sequences of up to two of four messages, and 1 + 4 + 10 multisets.
    for (word, contents) in [("lossy", 21), ("unordered", 15)] {
        let found = check(&ASKING.replace("lossy", word), &Params::new(), &Options::new()).unwrap();
        assert_eq!(found.verdict(), Verdict::Stabilizes);
        assert_eq!(found.allowed_states().unwrap(), (4 * contents * contents).to_string());
    }
}

#[test]
fn a_run_shows_its_queues_and_is_read_back() {
    // In the second step the queue is full, and yet the first of two messages fits, since one is taken.
    let scenario =
        Scenario::new().start("0/<(Ask,1)>,1/<>").schedule("0:ask,0:ask+1:answer,0:discard,1:lose");
    let (asking, options) = (file(ASKING), Options::new().demon(Demon::Distributed));
    let run = selfstab::simulate(&asking, &Params::new(), &scenario, &options).unwrap();
    let (trace, text) = (run.trace(), run.to_string());
    let document: Value = serde_json::from_str(&run.to_json()).unwrap();
    let queue = |from: usize, messages: Value| json!([{"from": from, "messages": messages}]);
    assert_eq!(
        document["trace"]["states"][2],
        json!([
            [0, queue(1, json!([["Ask", 1], ["Reply", 1]])), []],
            [1, queue(0, json!([["Ask", 1], ["Ask", 0]])), []]
        ])
    );
    assert_eq!(trace.messages(4, 1, 0, 1).unwrap().len(), 1);
    assert!(text.contains("msg[1,0]") && !text.contains("idle"), "{text}");
    assert!(trace.to_svg().contains("&lt;(Ask,1),(Reply,1)&gt;"));
    assert!(trace.to_tikz().contains("(Ask,1),(Reply,1)"));

    let instance = Instance::new(&asking, &Params::new(), &options).unwrap();
    let row = text.lines().find(|line| line.contains("<(Ask,1),(Reply,1)>")).unwrap();
    let described = "x = [0, 1], msg = [1->0:<(Ask,1),(Reply,1)>, 0->1:<(Ask,1),(Ask,0)>]";
    for pasted in [row, described, &document["trace"]["states"][2].to_string()] {
        assert_eq!(instance.parse_state(pasted).expect(pasted), trace.state(2), "{pasted}");
    }
    let error = instance.parse_state("0/<(Ask,1),(Ask,1),(Ask,1)>,1/<>").unwrap_err();
    assert!(error.to_string().contains("the queue msg[1,0]"), "{error}");
    let scenario = scenario.schedule("0=0/<(Reply,1)>");
    let error = selfstab::simulate(&asking, &Params::new(), &scenario, &options).unwrap_err();
    assert!(error.to_string().contains("cannot move to [0, <(Reply,1)>]"), "{error}");
}

#[test]
fn a_message_wakes_every_graph_only_if_each_neighbour_is_told() {
    let waking = "
param n
graph n
var on in bool
channel wake capacity 1
machine i in 0..n-1 {
  rise: i == 0 and not on[i] -> on[i] := true
  tell: for j in neighbours(i): on[i] -> send wake to j
  hear: receive wake from j: true -> on[i] := true
}
fair weak rise
fair weak each tell
legal all(i in 0..n-1: on[i])
";
    let params = on("connected").n(3);
    for engine in [Engine::Explicit, Engine::Symbolic, Engine::Bfs] {
        let options = Options::new().engine(engine).fairness(Fairness::Weak);
        let verdict = |text: &str| check(text, &params, &options).unwrap().verdict();
        assert_eq!(verdict(waking), Verdict::Stabilizes);
        assert_eq!(verdict(&waking.replace("each ", "")), Verdict::Fails);
    }
}

#[test]
fn a_coin_may_choose_the_message() {
    // A toss that misses is followed by another, so from x[1] = 1 there are two tosses and two receipts on average.
    let tossing = file(
        "chain 2
        var x in 0..1
        channel msg(v in 0..1) capacity 1
        machine 0 { x[1] == 1 and length(msg[0, 1]) == 0 -> random v in 0..1: send msg(v) to 1 }
        machine 1 { receive msg(v) from 0: true -> x[1] := v }
        legal terminal",
    );
    let time = |demon| {
        selfstab::time(&tossing, &Params::new(), &[TimeUnit::Steps], &Options::new().demon(demon))
    };
    let expected = time(Demon::Central).unwrap().expected(TimeUnit::Steps).unwrap();
    let (low, high) = (expected.low(), expected.high());
    assert!(low <= 5.0 && 5.0 <= high && high - low < 0.01, "{low}..{high}");
    assert!(time(Demon::Distributed).unwrap_err().to_string().contains("`channel`"));
}

#[test]
fn an_unbounded_variable_may_count_messages() {
    let counting = "
chain 2
var got in 0.. from 0..1
channel ping capacity 2
machine 0 { got[0] < 3 -> got[0] := got[0] + 1, send ping to 1 }
machine 1 { receive ping from 0: true -> got[1] := got[1] + 1 }
legal terminal
safe got[1] <= 6
";
    for demon in [Demon::Central, Demon::Distributed] {
        let options = Options::new().demon(demon);
        let verdict = |text: &str| check(text, &Params::new(), &options).unwrap().verdict();
        assert_eq!(verdict(counting), Verdict::Stabilizes);
        assert_eq!(verdict(&counting.replace("<= 6", "<= 5")), Verdict::Fails);
    }
}

#[test]
fn the_new_words_are_still_names() {
    let old = "
param channel = 2, capacity = 1, lossy = 0
ring 3
var send in 0..channel
var receive in 0..capacity
let length(to) = send[to] + lossy
let at = 1
machine i in 0..2 {
  receive: send[i] > 0 -> send[i] := 0, receive[i] := at
  send: receive[i] == 1 -> receive[i] := 0
}
legal all(from in 0..2: length(from) == 0)
";
    let found = check(old, &Params::new(), &Options::new()).unwrap();
    assert_eq!((found.verdict(), found.scope()), (Verdict::Stabilizes, None));
    assert_eq!(found.allowed_states().unwrap(), "216");
}

#[test]
fn a_mistake_is_named() {
    let ring = "
ring 5
var x in 0..2
channel msg(v in 0..2) capacity 2
machine i in 0..4 {
  true -> send msg(x[i]) to i+1
  receive msg(v) from i-1: true -> x[i] := v
}
legal true
";
    for (right, wrong, cause) in [
        ("capacity 2", "capacity 0", "must be from 1 to the limit of 64"),
        ("capacity 2", "capacity 10^9", "must be from 1 to the limit of 64"),
        ("capacity 2", "capacity 40", "more contents than the limit"),
        ("msg(v in 0..2)", "msg(v in 0..10^6)", "more different messages than the limit"),
        ("to i+1", "to i+2", "machines 0 and 2 are not neighbours"),
        ("to i+1", "to i", "not neighbours"),
        ("to i+1", "to i+x[i]", "in the state x = [0, 0, 0, 0, 0]"),
        ("from i-1", "from i-2", "not neighbours"),
        ("msg(x[i])", "msg(x[i] + 1)", "the field v of msg would be outside its domain"),
        ("msg(x[i])", "msg(x[i], 0)", "has 1 field, not 2"),
        ("send msg", "send mgs", "`mgs` is not a channel"),
        ("true -> send", "length(msg[i+1, i+2]) == 0 -> send", "only the sender and the receiver"),
        ("legal true", "legal length(msg[0, 2]) == 0", "not neighbours"),
    ] {
        let error = check(&ring.replace(right, wrong), &Params::new(), &Options::new());
        let error = error.expect_err(wrong).to_string();
        assert!(error.contains(cause), "{wrong}: {error}");
    }
}

#[test]
fn what_does_not_serve_channels_says_so() {
    let (bit, none) = (builtin("alternating-bit"), Params::new());
    let plain = file(&ASKING.replace("fair weak ask", ""));
    for refusal in [
        selfstab::export(&plain, &none, ExportFormat::Promela, &Options::new()).unwrap_err(),
        selfstab::export(&plain, &none, ExportFormat::Prism, &Options::new()).unwrap_err(),
        selfstab::check(&bit, &none, &Options::new().byzantine(1)).unwrap_err(),
    ] {
        assert!(refusal.to_string().contains("`channel`"), "{refusal}");
    }
    let falling = file(
        "param n
        ring n
        channel ping capacity 1
        machine i in 0..n-1 { receive ping from i-1: i > 0 -> send ping to i+1 }
        legal terminal",
    );
    let proof = selfstab::prove(&falling, &none, &Options::new()).unwrap();
    assert_eq!(proof.verdict(), Verdict::Undecided);
    assert!(proof.to_string().contains("`channel`"), "{proof}");
    let certificate = selfstab::check(&bit, &none, &Options::new()).unwrap();
    let certificate = certificate.certificate(&Limits::new()).unwrap();
    let shorter = certificate.replace("fair weak resend", "");
    assert!(
        shorter != certificate && !selfstab::verify(&shorter, &Limits::new()).unwrap().is_valid()
    );
}
