//! A platform whose files are in memory. Each test's thread has its own.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};

use futures_channel::oneshot;

use crate::Gpu;
use crate::import::{self, Archive};
use crate::viewer::{LoadRequest, LoadedScene, Platform, Source};

type Files = Arc<Mutex<HashMap<String, Vec<u8>>>>;

thread_local! {
    static FILES: Files = Files::default();
    static RECENT: RefCell<Vec<TestFile>> = RefCell::default();
    /// What the next file dialog answers.
    pub static CHOSEN: RefCell<Vec<&'static str>> = RefCell::default();
    pub static FREE_MEMORY: RefCell<Option<u64>> = RefCell::default();
}

#[derive(Clone)]
pub enum TestFile {
    Demo,
    Empty,
    /// One file, or the models of an assembly.
    Named(Vec<String>, Files),
}

impl Source for TestFile {
    fn name(&self) -> String {
        self.path().rsplit('/').next().unwrap().into()
    }

    fn path(&self) -> String {
        format!("/{}", self.cli_argument().unwrap_or("demo".into()))
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let Self::Named(_, files) = self else { return Err(io::ErrorKind::NotFound.into()) };
        let path = Archive::path_for(&import::beside(&self.path(), path));
        files.lock().unwrap().get(&path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn cli_argument(&self) -> Option<String> {
        let Self::Named(names, _) = self else { return None };
        Some(names[0].clone())
    }

    fn sibling_path(&self, extension: &str) -> String {
        format!("{}.{extension}", self.name())
    }

    fn relocate(&self, file: &str, _destination: &str) -> String {
        file.into()
    }
}

pub struct TestPlatform;

impl TestPlatform {
    pub fn read(path: &str) -> Vec<u8> {
        FILES.with(|files| files.lock().unwrap()[path].clone())
    }

    /// Unlike `write`, it makes folders.
    pub fn add_files(added: impl IntoIterator<Item = (String, Vec<u8>)>) {
        FILES.with(|files| files.lock().unwrap().extend(added));
    }
}

impl Platform for TestPlatform {
    type Source = TestFile;

    const DEMO: TestFile = TestFile::Demo;
    const EMPTY: TestFile = TestFile::Empty;
    const HAS_FILE_SYSTEM: bool = true;

    fn assembly(models: &[TestFile]) -> TestFile {
        TestFile::Named(
            models.iter().filter_map(Source::cli_argument).collect(),
            FILES.with(Arc::clone),
        )
    }

    fn free_memory() -> Option<u64> {
        FREE_MEMORY.with_borrow(Clone::clone)
    }

    fn in_background<T: Send + 'static>(
        work: impl FnOnce() -> T + Send + 'static,
    ) -> impl Future<Output = T> + 'static {
        let (sender, receiver) = oneshot::channel();
        std::thread::spawn(move || sender.send(work()));
        async { receiver.await.expect("the background work panicked") }
    }

    fn tuned(gpu: Gpu) -> Gpu {
        gpu
    }

    fn compile(gpu: Gpu) -> impl Future<Output = crate::Result<()>> + 'static {
        Self::in_background(move || pollster::block_on(gpu.compile()))
    }

    fn load(
        source: TestFile,
        request: LoadRequest,
    ) -> impl Future<Output = Result<LoadedScene, String>> + 'static {
        Self::in_background(move || {
            let (name, read) = (source.name(), |path: &str| source.read(path));
            let imported = match &source {
                TestFile::Demo => Ok(request.demo()),
                TestFile::Empty => Ok(request.empty()),
                TestFile::Named(names, _) if names.len() > 1 => request.assembly(names, &read),
                TestFile::Named(..) => import::from_bytes(
                    &name,
                    &read(&name).unwrap(),
                    &read,
                    &request.import_options(),
                ),
            };
            imported.and_then(|imported| request.build(imported)).map_err(|error| error.to_string())
        })
    }

    fn on_loaded(_: &TestFile, _: &Result<(), String>) {}

    fn dropped(_: &[egui::DroppedFileHandle]) -> Vec<TestFile> {
        Vec::new()
    }

    async fn choose_files(_: Vec<&'static str>) -> Result<Vec<TestFile>, String> {
        Ok(CHOSEN.take().into_iter().map(Self::source_at).collect())
    }

    async fn choose_destination(_: String) -> Option<String> {
        None
    }

    fn exists(path: &str) -> bool {
        FILES.with(|files| files.lock().unwrap().contains_key(path))
    }

    fn check_writable(path: &str) -> Result<(), String> {
        if path.contains('/') { Err(format!("{path}: no such folder")) } else { Ok(()) }
    }

    fn write(path: &str, bytes: &[u8]) -> Result<String, String> {
        Self::check_writable(path)?;
        Self::add_files([(path.into(), bytes.into())]);
        Ok(path.into())
    }

    fn source_at(path: &str) -> TestFile {
        TestFile::Named(vec![path.into()], FILES.with(Arc::clone))
    }

    fn recent_files() -> Vec<TestFile> {
        RECENT.with_borrow(Clone::clone)
    }

    fn add_recent_file(source: &TestFile) {
        RECENT.with_borrow_mut(|recent| {
            recent.retain(|other| other.path() != source.path());
            recent.insert(0, source.clone());
        });
    }
}
