//! The history of the input. It stores each message whole, and gives a tall one back as a label, like a paste.

use reedline::{
    FileBackedHistory, History, HistoryItem, HistoryItemId, HistorySessionId, Result, SearchQuery,
};

use super::paste::Pastes;

const HISTORY_LINES: usize = 1000;

pub struct InputHistory {
    stored: FileBackedHistory,
    pastes: Pastes,
}

impl InputHistory {
    pub fn open(file: std::path::PathBuf, pastes: Pastes) -> Self {
        Self {
            stored: FileBackedHistory::with_file(HISTORY_LINES, file).unwrap_or_default(),
            pastes,
        }
    }

    fn folded(&self, mut item: HistoryItem) -> HistoryItem {
        item.command_line = self.pastes.fold(&item.command_line);
        item
    }
}

impl History for InputHistory {
    fn save(&mut self, mut item: HistoryItem) -> Result<HistoryItem> {
        item.command_line = self.pastes.unfold(&item.command_line);
        self.stored.save(item)
    }

    fn load(&self, id: HistoryItemId) -> Result<HistoryItem> {
        Ok(self.folded(self.stored.load(id)?))
    }

    fn search(&self, query: SearchQuery) -> Result<Vec<HistoryItem>> {
        Ok(self.stored.search(query)?.into_iter().map(|item| self.folded(item)).collect())
    }

    fn count(&self, query: SearchQuery) -> Result<i64> {
        self.stored.count(query)
    }

    fn update(
        &mut self,
        id: HistoryItemId,
        updater: &dyn Fn(HistoryItem) -> HistoryItem,
    ) -> Result<()> {
        self.stored.update(id, updater)
    }

    fn clear(&mut self) -> Result<()> {
        self.stored.clear()
    }

    fn delete(&mut self, id: HistoryItemId) -> Result<()> {
        self.stored.delete(id)
    }

    fn sync(&mut self) -> std::io::Result<()> {
        self.stored.sync()
    }

    fn session(&self) -> Option<HistorySessionId> {
        self.stored.session()
    }
}
