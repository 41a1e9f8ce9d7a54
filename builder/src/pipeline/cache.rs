//! Does costly work once, even if two records ask for it at the same moment.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use super::Store;

pub struct Cache<'a> {
    store: &'a Store,
    kind: &'static str,
    is_paid: bool,
    under_way: RefCell<HashMap<String, Rc<Mutex<()>>>>,
}

impl<'a> Cache<'a> {
    pub fn new(store: &'a Store, kind: &'static str) -> Self {
        Self { store, kind, is_paid: false, under_way: RefCell::default() }
    }

    /// For work that is kept even if it ends after an interrupt.
    pub fn of_paid_work(store: &'a Store, kind: &'static str) -> Self {
        Self { is_paid: true, ..Self::new(store, kind) }
    }

    /// What the store keeps under `key`, or else what `work` gives. A failure is not kept.
    pub async fn get_or<T: Serialize + DeserializeOwned, E: From<anyhow::Error>>(
        &self,
        key: &str,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let lock = self.under_way.borrow_mut().entry(key.to_owned()).or_default().clone();
        let _turn = lock.lock().await;
        let result = async {
            if let Some(kept) = self.store.kept(self.kind, key)? {
                return Ok(kept);
            }
            let value = work.await?;
            if !self.is_paid {
                // Ctrl-C also kills the programs that the work ran, so a part of the value may be missing.
                crate::interrupt::barrier().await;
            }
            self.store.keep(self.kind, key, &value)?;
            Ok(value)
        };
        let result = result.await;
        // Besides this one, only the map holds the lock.
        if Rc::strong_count(&lock) == 2 {
            self.under_way.borrow_mut().remove(key);
        }
        result
    }
}
