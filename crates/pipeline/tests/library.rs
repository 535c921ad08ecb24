//! The library's calls on data in memory.

use std::assert_matches;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use tne_pipeline::methods::{self, Method, Origin, Rolx, Sampler, WalkMethod};
use tne_pipeline::recipe::TopicRecipe;
use tne_pipeline::settings::Form;
use tne_pipeline::topic_models::{self, Lda};
use tne_pipeline::{Context, Error, Graph, Message, Observer, Planted, Recipe, embed, generate};

fn planted() -> Graph {
    generate(&Planted { nodes: 600, edges: 3000, ..Planted::default() }, &Context::default()).unwrap().0
}

fn recipe(method: Box<dyn Method>) -> Recipe {
    Recipe { finish: Default::default(), method, topics: None, features: None }
}

/// Each method that needs no file, and each topic model.
fn every_recipe() -> impl Iterator<Item = Recipe> {
    let own = methods::all().into_iter().filter(|method| method.origin() == Origin::Computed).map(recipe);
    let with_topics =
        |model| Recipe { topics: Some(TopicRecipe::new(model)), ..Recipe::new(Rolx::default()) };
    own.chain(topic_models::all().into_iter().map(with_topics))
}

#[derive(Default)]
struct Recorder {
    shares: Mutex<Vec<f64>>,
    notes: Mutex<Vec<String>>,
    polls: AtomicUsize,
    cancel_from: Option<usize>,
}

impl Observer for Recorder {
    fn progress(&self, step: &str, share: f64) {
        self.shares.lock().unwrap().extend((step == "skip-gram").then_some(share));
    }

    fn note(&self, note: &Message) {
        self.notes.lock().unwrap().push(note.to_string());
    }

    fn is_cancelled(&self) -> bool {
        let polls = self.polls.fetch_add(1, Ordering::Relaxed);
        self.cancel_from.is_some_and(|from| polls >= from)
    }
}

fn observed(recorder: &Arc<Recorder>) -> Context {
    Context { observer: Some(recorder.clone()), ..Context::default() }
}

#[test]
fn every_method_stops_soon_after_it_is_cancelled() {
    let graph = planted();
    for recipe in every_recipe() {
        let recorder = Arc::new(Recorder { cancel_from: Some(1), ..Recorder::default() });
        assert_matches!(embed(&graph, &recipe, &observed(&recorder)), Err(Error::Cancelled), "{recipe:?}");
        // Each thread may ask once more.
        assert!(
            recorder.polls.load(Ordering::Relaxed) < 8 + 2 * Context::default().thread_count(),
            "{recipe:?}"
        );
    }
}

#[test]
fn progress_rises_to_one_and_caveats_are_noted() {
    let recorder = Arc::new(Recorder::default());
    let graph = Graph::from_arrays(400, &[0, 1, 2], &[1, 2, 0], Some(&[1.0, 2.0, 3.0]), false).unwrap();
    embed(&graph, &Recipe::new(WalkMethod::new(Sampler::Bfs)), &observed(&recorder)).unwrap();
    let shares = recorder.shares.lock().unwrap();
    assert!(shares.len() > 10 && shares.is_sorted() && shares.last() == Some(&1.0), "{shares:?}");
    assert_eq!(recorder.notes.lock().unwrap()[0], "method `bfs` ignores the edges' weights");
}

#[test]
fn a_recipe_is_the_same_from_types_and_from_its_settings() {
    for recipe in every_recipe() {
        let parsed = Recipe::from_settings(&recipe.to_settings()).unwrap();
        assert_eq!(format!("{parsed:?}"), format!("{recipe:?}"));
    }
    let typed = Recipe::new(WalkMethod::default()).with_topics(Lda { k: 5, ..Lda::default() });
    assert_eq!(typed.to_settings(), Recipe::from_toml("topics = 'lda'\nk = 5").unwrap().to_settings());
}

#[test]
fn no_two_parts_of_a_recipe_claim_one_setting() {
    for mut recipe in every_recipe() {
        let mut names: Vec<_> = Form::fields(&mut recipe).iter().map(|field| field.name).collect();
        names.sort_unstable();
        assert!(names.array_windows().all(|[a, b]| a != b), "{names:?}");
    }
}

#[test]
fn errors_are_typed() {
    let graph = planted();
    let bad = Recipe::new(Rolx { depth: 9, ..Rolx::default() });
    assert!(
        matches!(embed(&graph, &bad, &Context::default()), Err(Error::Setting { name, .. }) if name == "depth")
    );
    let tight = Context { memory: Some(1000), ..Context::default() };
    assert_matches!(embed(&graph, &Recipe::default(), &tight), Err(Error::Memory { budget: 1000, .. }));
    let bare = Graph::from_arrays(3, &[], &[], None, false).unwrap();
    assert_matches!(embed(&bare, &Recipe::default(), &Context::default()), Err(Error::Unsuitable(_)));
}
