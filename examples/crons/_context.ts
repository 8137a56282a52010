export interface Message {
  id: number;
  subject: string;
}

/** What the app hands to its jobs. */
export interface App {
  messagesAfter(id: number): Promise<Message[]>;
  summarize(messages: Message[], signal: AbortSignal): Promise<{ text: string; tokens: number }>;
}

const INBOX = [
  { id: 1, subject: "The certificate for api.example.com expires in 14 days" },
  { id: 2, subject: "Invoice 2027-0042 is overdue" },
];

/** Stand-ins for a mailbox and a model, so that the example runs without an account or a key. */
export default function createApp(): App {
  return {
    messagesAfter: async (id) => INBOX.filter((message) => message.id > id),
    async summarize(messages) {
      const text = messages.map(({ subject }) => `- ${subject}`).join("\n");
      return { text, tokens: text.split(/\s+/).length };
    },
  };
}
