import type { Envelope, Peer, PeerReply } from "./transport/protocol.ts";

const REMEMBERED_MESSAGES = 200;

interface OpenQuestion {
  envelope: Envelope;
  /** Whether the model has been shown it. */
  seen: boolean;
  settle(answer: PeerReply): void;
}

/** What a session has been sent lately, and the questions that still wait for its answer. */
export class Inbox {
  /** The ids of the messages that wait for the user's next prompt. */
  readonly held = new Set<string>();
  recent: readonly { id: string; from: Peer; at: number }[] = [];
  /** The id of the first message that the model was shown in the current run. */
  runOpener: string | undefined;
  readonly #open = new Map<string, OpenQuestion>();

  get questions(): Envelope[] {
    return [...this.#open.values()].map(({ envelope }) => envelope);
  }

  /** Gives the answer, if it is a question. */
  add(envelope: Envelope, withdrawn: AbortSignal): Promise<PeerReply> | undefined {
    const { id, from } = envelope;
    this.recent = [...this.recent, { id, from, at: Date.now() }].slice(-REMEMBERED_MESSAGES);
    if (!envelope.expectsAnswer) return undefined;
    const withdraw = (): boolean => this.answer(id, { status: "unanswered", reason: "it was withdrawn" });
    const answer = new Promise<PeerReply>((settle) => this.#open.set(id, { envelope, seen: false, settle }));
    if (withdrawn.aborted) withdraw();
    withdrawn.addEventListener("abort", withdraw);
    return answer.finally(() => withdrawn.removeEventListener("abort", withdraw));
  }

  /** False if no such question is open. */
  answer(id: string, answer: PeerReply): boolean {
    this.#open.get(id)?.settle(answer);
    return this.#open.delete(id);
  }

  markSeen(id: string): void {
    this.held.delete(id);
    this.runOpener ??= id;
    const question = this.#open.get(id);
    if (question) question.seen = true;
  }

  /** Without a user to take it up, a question that the model passed over will never be answered. */
  endRun({ hasUser }: { hasUser: boolean }): void {
    this.runOpener = undefined;
    if (hasUser) return;
    for (const [id, { seen }] of this.#open) {
      if (seen) this.answer(id, { status: "unanswered", reason: "it ended its turn without replying" });
    }
  }

  close(): void {
    for (const id of this.#open.keys()) this.answer(id, { status: "unanswered", reason: "it went away" });
  }
}
