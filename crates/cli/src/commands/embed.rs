use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;
use tne_embedding::Embedding;
use tne_graph::Names;
use tne_pipeline::files::{self, tables, write_atomically};
use tne_pipeline::{Settings, Store, stages};

use crate::args::{GraphArgs, MethodArgs};
use crate::session::Session;

/// Give each node of a graph a vector
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tne embed edges.csv -o vectors.parquet
  tne embed cora -o cora.emb --method node2vec -p 4 -q 1 --topics lda -k 80")]
pub struct Embed {
    #[command(flatten)]
    graph: GraphArgs,
    /// The embedding: .parquet, .csv, .npz, or .emb for word2vec text
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also write the topic vectors and P(v|k) into this folder
    #[arg(long, value_name = "DIR")]
    save_topics: Option<PathBuf>,
    #[command(flatten)]
    method: MethodArgs,
}

impl Embed {
    pub fn run(&self, session: &Session) -> Result<()> {
        let (recipe, data) =
            self.method.prepare(&self.graph, Settings::new(), Some(&self.output), session)?;
        files::embedding::check(&self.output, data.graph.names())?;
        if let Some(folder) = &self.save_topics {
            ensure!(recipe.topics.is_some(), "--save-topics needs --topics");
            files::check_writable(&folder.join("topic_vectors.csv"))?;
        }
        if let isolated @ [first, ..] = &data.graph.isolated()[..] {
            let name = &data.graph.names()[*first as usize];
            session.note(format_args!(
                "{} isolated nodes, such as {name:?}, get untrained vectors",
                isolated.len()
            ));
        }
        let embed = recipe.stages(data.clone().into(), session.seed());
        let store = session.compute_embedding(&embed)?;
        embed.fit(&store)?.iter().for_each(|(name, value)| session.note(format_args!("{name}: {value:.4}")));
        self.save_topics
            .iter()
            .try_for_each(|folder| save_topics(&embed, &store, data.graph.names(), folder))?;
        let embedding = embed.embedding(&store)?;
        drop(store);
        files::embedding::write(&embedding, &self.output)?;
        let (nodes, dim) = embedding.vectors().dim();
        session.note(format_args!("wrote {nodes} vectors of {dim} numbers to {}", self.output.display()));
        Ok(())
    }
}

fn save_topics(embed: &stages::Embed, store: &Store, names: &Names, folder: &Path) -> Result<()> {
    let Some((topics, vectors)) = embed.topics(store)?.zip(embed.topic_vectors(store)?) else {
        return Ok(());
    };
    files::embedding::write(
        &Embedding::new(Names::numbered(topics.count()), vectors)?,
        &folder.join("topic_vectors.csv"),
    )?;
    let rows = names.iter().enumerate().flat_map(|(node, name)| {
        let topics = &topics;
        let own = topics.memberships(node).into_iter().map(|(topic, _)| topic).sorted();
        own.map(move |topic| (vec![name.clone(), topic.to_string()], vec![topics.probability(node, topic)]))
    });
    write_atomically(&folder.join("node_given_topic.csv"), |out| {
        tables::csv(["node", "topic", "probability"], rows, out)
    })?;
    let floors =
        topics.floors().iter().enumerate().map(|(topic, floor)| (vec![topic.to_string()], vec![floor]));
    write_atomically(&folder.join("unlisted_nodes.csv"), |out| {
        tables::csv(["topic", "probability"], floors, out)
    })
}
