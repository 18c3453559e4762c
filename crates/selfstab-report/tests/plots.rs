//! What the pictures hold. How they look is judged by eye, on the two in `docs/images`.

use selfstab::{Algorithm, Demon, Options, Params, Scenario, Trace, simulate};
use selfstab_report::plot::{
    Chart, Language, Measured, Point, Series, Verdict, Verdicts, is_own_tikz,
};

const HOSTILE: &str = "</text><script>\"&\u{0}\u{FFFF}";

/// The texts of a picture, as a browser would show them. The document must be well formed.
fn texts(svg: &str) -> Vec<String> {
    assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
    let document = roxmltree::Document::parse(svg).unwrap();
    let shapes = ["svg", "rect", "text", "circle", "polyline", "polygon"];
    let elements = || document.descendants().filter(|node| node.is_element());
    assert!(elements().all(|node| shapes.contains(&node.tag_name().name())));
    let texts = elements().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or("").trim().to_owned()).collect()
}

fn has(texts: &[String], wanted: &str) -> bool {
    texts.iter().any(|text| text == wanted)
}

fn run(algorithm: &Algorithm, params: &Params, demon: Demon, scenario: &Scenario) -> Trace {
    simulate(algorithm, params, scenario, &Options::new().demon(demon)).unwrap().trace().clone()
}

fn chart(series: Vec<Vec<Point>>) -> String {
    let series = series.into_iter().map(|points| Series { label: HOSTILE.to_owned(), points });
    let [title, x_label, y_label] = [HOSTILE; 3].map(String::from);
    let (band, conjecture) = ("published bounds".to_owned(), HOSTILE.to_owned());
    let measures = vec![Measured { y_label, series: series.collect() }];
    let chart =
        Chart { exact: "exact", title, x_label, band, conjecture, measures, ..Chart::default() };
    let logarithmic = Chart { log_y: true, ..chart };
    texts(&logarithmic.draw(Language::Svg));
    assert!(is_own_tikz(logarithmic.draw(Language::Tikz).as_bytes()));
    Chart { log_y: false, ..logarithmic }.draw(Language::Svg)
}

#[test]
fn a_short_trace_has_a_dot_for_every_privilege_and_a_figure_for_every_change() {
    let (alg2, params) = (Algorithm::builtin("alg2").unwrap(), Params::new().n(3).l(1).k(900));
    let scenario = Scenario::new().start("701,701,803").schedule("2,0,1");
    let trace = run(&alg2, &params, Demon::Central, &scenario);
    let svg = trace.to_svg();
    let texts = texts(&svg);
    let count = |value: &str| texts.iter().filter(|text| *text == value).count();
    // The legend repeats the least and the greatest value.
    assert_eq!(["701", "702", "803"].map(count), [3 + 1, 2, 1 + 1]);
    assert!(has(&texts, "legal state") && !has(&texts, "fault"));
    // The legend has two dots.
    assert_eq!(svg.matches("<circle").count(), 4 + 2);
}

#[test]
fn a_long_run_on_a_large_ring_gives_a_small_file() {
    let (alg3, params) = (Algorithm::builtin("alg3").unwrap(), Params::new().n(200).l(2).k(15000));
    let trace = run(&alg3, &params, Demon::Central, &Scenario::new().steps(2000).fault("700"));
    let svg = trace.to_svg();
    assert!(svg.len() < 2 << 20, "{}", svg.len());
    assert!(has(&texts(&svg), "fault"));
}

#[test]
fn each_variable_has_a_panel_even_in_a_run_of_no_steps() {
    let source = "ring 3\nvar up in bool\nvar big in {-9223372036854775807, 9223372036854775807}\n\
                  machine i in 0..2 {\n false -> up[i] := true\n}\nlegal true\n";
    let algorithm = Algorithm::from_source("still", source).unwrap();
    let texts = texts(&run(&algorithm, &Params::new(), Demon::Central, &Scenario::new()).to_svg());
    assert!(has(&texts, "Values of up") && has(&texts, "Values of big"), "{texts:?}");
}

#[test]
fn a_chart_tells_exact_values_from_bounds() {
    let exact = Point {
        x: 5,
        low: Some(13.0),
        high: Some(13.0),
        band: Some((13.0, 14.0)),
        ..Point::default()
    };
    let open = Point { x: 6, low: Some(17.0), ..Point::default() };
    let legend = ["exact", "13", "published bounds", "at least", "at most", "17"];
    let shown = |points| {
        let texts = texts(&chart(vec![points]));
        legend.map(|entry| has(&texts, entry))
    };
    assert_eq!(shown(vec![exact, open]), [true, true, true, true, false, false]);
    assert_eq!(shown(vec![open])[..5], [false, false, false, true, false]);
}

#[test]
fn any_table_can_be_drawn_and_its_words_stay_text() {
    let point = |x, y| Point {
        x,
        low: Some(y),
        high: Some(y),
        band: Some((y, y)),
        conjectured: Some(y),
        ..Point::default()
    };
    let cells = vec![
        Verdict { x: 3, row: HOSTILE.to_owned(), stabilizes: Some(true), ..Verdict::default() },
        Verdict { x: i64::MAX, ..Verdict::default() },
    ];
    let verdicts = |cells| {
        let [title, x_label] = [HOSTILE; 2].map(String::from);
        Verdicts { title, x_label, cells, ..Verdicts::default() }.draw(Language::Svg)
    };
    for svg in [
        chart(Vec::new()),
        chart(vec![Vec::new()]),
        chart(vec![vec![point(i64::MAX, 0.0)]]),
        chart(vec![vec![point(i64::MIN, i64::MAX as f64), point(i64::MAX, i64::MIN as f64)]; 7]),
        verdicts(Vec::new()),
        verdicts(cells),
    ] {
        assert!(has(&texts(&svg), "</text><script>\"&\u{FFFD}\u{FFFD}"), "{svg}");
    }
}
