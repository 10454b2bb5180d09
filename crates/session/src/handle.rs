//! The front end's end of the channel.

use std::sync::Arc;

use deskhand_toolbox::{Decision, Response};
use tokio::sync::{mpsc, oneshot};

use crate::front_ends::FrontEnds;
use crate::queue::{Job, Request, Work};
use crate::{Op, OpError, OpQueue, Reply, Update};

/// Creates a handle, and the queue for the [`crate::Session`] that it will drive. The handle comes first so that a
/// front end can hear of the session's start, and interrupt it.
pub fn channel() -> (SessionHandle, OpQueue) {
    let ((requests, received), front_ends) = (mpsc::unbounded_channel(), FrontEnds::default());
    (SessionHandle { requests, front_ends: front_ends.clone() }, OpQueue::new(received, front_ends))
}

/// Submits operations to a session, and subscribes to its updates. Clones drive the same session.
#[derive(Clone)]
pub struct SessionHandle {
    requests: mpsc::UnboundedSender<Request>,
    front_ends: FrontEnds,
}

/// The result that a submitted operation will have. Dropping it does not cancel the operation.
pub struct PendingReply(Option<oneshot::Receiver<Result<Reply, OpError>>>);

impl PendingReply {
    /// Waits for a message or a command to end. Any other operation is [`Reply::Done`] at once.
    pub async fn reply(self) -> Result<Reply, OpError> {
        let Some(reply) = self.0 else { return Ok(Reply::Done) };
        reply.await.unwrap_or_else(|_| Err(OpError::interrupted()))
    }
}

impl SessionHandle {
    /// Passes each update from now on to `listener`, in order. The session waits for it, so it must not block.
    pub fn subscribe(&self, listener: impl Fn(&Update) + Send + Sync + 'static) {
        self.front_ends.add(Arc::new(listener));
    }

    /// Submits `op`, without waiting for it.
    pub fn submit(&self, op: Op) -> PendingReply {
        match op {
            Op::Message(message) => return self.enqueue(Work::Task(message)),
            Op::Command(command) => return self.enqueue(Work::Command(command)),
            Op::Steer(text) => self.send(Request::Steer(text)),
            Op::Interrupt => self.send(Request::Interrupt),
            Op::Shutdown => self.send(Request::Shutdown),
            Op::Answer(id, answer) => self.front_ends.respond(id, Response::Choice(answer.into())),
            Op::Refuse(id, reason) => {
                self.front_ends.respond(id, Response::Choice(Decision::refusal(&reason)))
            }
            Op::SetMode(mode) => self.front_ends.set_mode(mode),
            Op::AnswerText(id, text) => self.front_ends.respond(id, Response::Text(text)),
        }
        PendingReply(None)
    }

    /// Waits until the session has ended and released its conversation.
    pub async fn closed(&self) {
        self.requests.closed().await;
    }

    fn enqueue(&self, work: Work) -> PendingReply {
        let (reply, pending) = oneshot::channel();
        self.send(Request::Job(Job { work, reply: Some(reply) }));
        PendingReply(Some(pending))
    }

    fn send(&self, request: Request) {
        // A session that has ended drops the request, which its `PendingReply` reports.
        let _ = self.requests.send(request);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use deskhand_agent::Inbox;
    use deskhand_toolbox::{Answer, Asker, Question, lock};
    use futures_util::FutureExt;

    use super::*;
    use crate::{Command, Message, QuestionId};

    fn next_work(queue: &mut OpQueue) -> Option<Work> {
        queue.next().now_or_never().flatten().map(|job| job.work)
    }

    fn task(text: &str) -> Option<Work> {
        Some(Work::Task(Message { text: text.into(), ..Message::default() }))
    }

    #[test]
    fn steering_that_a_task_did_not_read_runs_before_what_waits() {
        let ((handle, mut queue), inbox) = (channel(), Inbox::default());
        handle.submit(Op::Command(Command::Diff));
        handle.submit(Op::Steer("use tabs".into()));
        assert!(queue.interruption(Some(&inbox)).now_or_never().is_none());
        handle.submit(Op::Interrupt);
        assert!(queue.interruption(Some(&inbox)).now_or_never().is_some());
        queue.requeue(&inbox);
        assert_eq!(next_work(&mut queue), task("use tabs"));
        assert_eq!(next_work(&mut queue), Some(Work::Command(Command::Diff)));
    }

    #[test]
    fn an_idle_session_ignores_an_interrupt_and_takes_steering_as_a_task() {
        let (handle, mut queue) = channel();
        handle.submit(Op::Interrupt);
        handle.submit(Op::Steer("begin".into()));
        assert_eq!(next_work(&mut queue), task("begin"));
    }

    #[test]
    fn a_shutdown_fails_what_waits() {
        let (handle, mut queue) = channel();
        let waiting = handle.submit(Op::Command(Command::Compact));
        handle.submit(Op::Shutdown);
        assert!(queue.interruption(None).now_or_never().is_some());
        assert!(matches!(queue.next().now_or_never(), Some(None)));
        drop(queue);
        assert!(matches!(waiting.reply().now_or_never(), Some(Err(OpError::Interrupted(_)))));
        assert!(handle.closed().now_or_never().is_some());
    }

    #[test]
    fn a_question_takes_only_an_offered_answer_with_its_own_id() {
        let ((handle, queue), question) = (channel(), Question::new("Go on?", ""));
        let open = Arc::<Mutex<Option<QuestionId>>>::default();
        let shown = open.clone();
        handle.subscribe(move |update| match update {
            Update::Question { id, .. } => *lock(&shown) = Some(*id),
            _ => *lock(&shown) = None,
        });
        let ask = || {
            let mut asking = queue.front_ends.ask(&question);
            assert!(asking.as_mut().now_or_never().is_none());
            (lock(&open).unwrap(), asking)
        };

        let (abandoned, _) = ask();
        assert!(lock(&open).is_none());
        for (given, taken) in [(Answer::Once, Answer::Once), (Answer::Always, Answer::No)] {
            let (id, mut asking) = ask();
            handle.submit(Op::Answer(abandoned, Answer::Once));
            assert!(asking.as_mut().now_or_never().is_none());
            handle.submit(Op::Answer(id, given));
            assert_eq!(asking.now_or_never(), Some(taken));
        }
    }
}
