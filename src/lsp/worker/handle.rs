//! Starting a worker, giving it orders and ending it.

use std::sync::Arc;
use std::thread::JoinHandle;

use crossbeam_channel::Sender;
use parking_lot::Mutex;

use super::Worker;
use super::messages::{Asked, Order, Question, Setup, Snapshot, Ticket};
use crate::driver::Canceller;

/// The server's end of a worker. Dropping it ends the work, clang included.
pub struct Handle {
    orders: Sender<Order>,
    canceller: Arc<Mutex<Canceller>>,
    thread: Option<JoinHandle<()>>,
}

impl Handle {
    pub fn start(setup: Setup) -> std::io::Result<Handle> {
        let (orders, inbox) = crossbeam_channel::unbounded();
        let canceller = Arc::new(Mutex::new(Canceller::default()));
        let shared = canceller.clone();
        let work = move || Worker::new(setup, shared).run(&inbox);
        let thread = std::thread::Builder::new().name("document".into()).spawn(work)?;
        Ok(Handle { orders, canceller, thread: Some(thread) })
    }

    /// Abandons the work in flight for these newer texts.
    pub fn check(&self, snapshot: Snapshot) {
        self.interrupt(Order::Check(snapshot));
    }

    pub fn ask(&self, ticket: &Ticket, question: Question) {
        let _ = self.orders.send(Order::Ask(Asked { ticket: Arc::downgrade(ticket), question }));
    }

    /// Drops a question, and stops the work on it if that has begun.
    pub fn withdraw(&self, ticket: Ticket) {
        // The worker holds the ticket while it answers.
        if Arc::into_inner(ticket).is_none() {
            self.interrupt(Order::LookAtDisk);
        }
    }

    pub fn look_at_disk(&self) {
        let _ = self.orders.send(Order::LookAtDisk);
    }

    /// Under the lock, so that the worker either sees the order or is cancelled afterwards.
    fn interrupt(&self, order: Order) {
        let canceller = self.canceller.lock();
        canceller.cancel();
        let _ = self.orders.send(order);
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.interrupt(Order::Stop);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
