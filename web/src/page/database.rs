//! Values in the browser's IndexedDB, which holds files of any size.

use js_sys::{Array, Promise};
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{IdbDatabase, IdbObjectStore, IdbRequest, IdbTransactionMode};

/// A database with one store. Its name ends with the version of what it keeps.
#[derive(Clone, Copy)]
pub struct Database {
    pub name: &'static str,
    pub store: &'static str,
}

impl Database {
    async fn open(self) -> Result<IdbDatabase, JsValue> {
        let request = window().indexed_db()?.ok_or(JsValue::NULL)?.open(self.name)?;
        let opening = request.clone();
        let create = Closure::once_into_js(move || {
            let _ = opening.result().and_then(|it| it.unchecked_into::<IdbDatabase>().create_object_store(self.store));
        });
        request.set_onupgradeneeded(Some(create.unchecked_ref()));
        let opened = Promise::new(&mut |resolve, reject| {
            request.set_onsuccess(Some(&resolve));
            request.set_onerror(Some(&reject));
        });
        JsFuture::from(opened).await?;
        Ok(request.result()?.unchecked_into())
    }

    /// Waits for the whole transaction, since a full disk shows only at its end.
    async fn transact(self, ask: &dyn Fn(IdbObjectStore) -> Result<IdbRequest, JsValue>) -> Result<JsValue, JsValue> {
        let database = self.open().await?;
        let transaction = database.transaction_with_str_and_mode(self.store, IdbTransactionMode::Readwrite)?;
        let request = ask(transaction.object_store(self.store)?)?;
        database.close();
        let done = Promise::new(&mut |resolve, reject| {
            transaction.set_oncomplete(Some(&resolve));
            transaction.set_onabort(Some(&reject));
        });
        JsFuture::from(done).await?;
        request.result()
    }

    pub async fn get<T: JsCast>(self, key: &str) -> Option<T> {
        self.transact(&|store| store.get(&key.into())).await.ok()?.dyn_into().ok()
    }

    /// In order of their keys.
    pub async fn values(self) -> Array {
        self.transact(&|store| store.get_all()).await.map_or_else(|_| Array::new(), JsCast::unchecked_into)
    }

    /// Whether the browser kept it.
    pub async fn put(self, key: &str, value: &JsValue) -> bool {
        self.transact(&|store| store.put_with_key(value, &key.into())).await.is_ok()
    }

    pub async fn delete(self, key: &str) {
        drop(self.transact(&|store| store.delete(&key.into())).await);
    }

    pub async fn clear(self) -> bool {
        self.transact(&|store| store.clear()).await.is_ok()
    }
}
