//! A platform whose files are in memory. Each test's thread has its own.

use std::cell::RefCell;
use std::collections::HashMap;

use futures_channel::oneshot;

use crate::Gpu;
use crate::import;
use crate::viewer::{LoadRequest, Loaded, Platform, Source};

thread_local! {
    static FILES: RefCell<HashMap<String, Vec<u8>>> = RefCell::default();
    static RECENT: RefCell<Vec<TestFile>> = RefCell::default();
}

/// A file's name. There are no folders.
#[derive(Clone, PartialEq)]
pub enum TestFile {
    Demo,
    Named(String),
}

impl Source for TestFile {
    fn name(&self) -> String {
        self.cli_argument().unwrap_or("demo".into())
    }

    fn cli_argument(&self) -> Option<String> {
        let Self::Named(name) = self else { return None };
        Some(name.clone())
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
        FILES.with_borrow(|files| files[path].clone())
    }
}

impl Platform for TestPlatform {
    type Source = TestFile;

    const DEMO: TestFile = TestFile::Demo;
    const HAS_FILE_SYSTEM: bool = true;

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
    ) -> impl Future<Output = Result<Loaded, String>> + 'static {
        let files = FILES.with_borrow(Clone::clone);
        Self::in_background(move || {
            let read =
                |name: &str| files.get(name).cloned().ok_or(std::io::ErrorKind::NotFound.into());
            let imported = match &source {
                TestFile::Demo => Ok(request.demo()),
                TestFile::Named(name) if name.ends_with(".ies") => {
                    let profile = import::light_profile_from_bytes(name, &files[name], &read);
                    return profile.map(Loaded::LightProfile).map_err(|error| error.to_string());
                }
                TestFile::Named(name) => {
                    import::from_bytes(name, &files[name], &read, &request.import_options())
                }
            };
            imported.and_then(|imported| request.build(imported)).map_err(|error| error.to_string())
        })
    }

    fn on_loaded(_: &TestFile, _: &Result<(), String>) {}

    fn dropped(_: &[egui::DroppedFileHandle]) -> Vec<TestFile> {
        Vec::new()
    }

    async fn choose_files(_: Vec<&'static str>) -> Result<Vec<TestFile>, String> {
        Err("there is no file dialog".into())
    }

    async fn choose_destination(_: String) -> Option<String> {
        None
    }

    fn exists(path: &str) -> bool {
        FILES.with_borrow(|files| files.contains_key(path))
    }

    fn check_writable(path: &str) -> Result<(), String> {
        if path.contains('/') { Err(format!("{path}: no such folder")) } else { Ok(()) }
    }

    fn write(path: &str, bytes: &[u8]) -> Result<String, String> {
        Self::check_writable(path)?;
        FILES.with_borrow_mut(|files| files.insert(path.into(), bytes.into()));
        Ok(path.into())
    }

    fn source_at(path: &str) -> TestFile {
        TestFile::Named(path.into())
    }

    fn recent_files() -> Vec<TestFile> {
        RECENT.with_borrow(Clone::clone)
    }

    fn add_recent_file(source: &TestFile) {
        RECENT.with_borrow_mut(|recent| {
            recent.retain(|other| other != source);
            recent.insert(0, source.clone());
        });
    }
}
