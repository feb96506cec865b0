import { asArray, asObject, type JsonObject } from "../../model/json.js";

const MARKABLE = /^(text|image|document|tool_use|tool_result)$/;

function marked(list: unknown, mark: JsonObject, isMarkable = (_item: JsonObject): boolean => true): unknown {
  if (!Array.isArray(list)) return list;
  const index = list.findLastIndex((item) => isMarkable(asObject(item)));
  return index < 0 ? list : list.with(index, { ...asObject(list[index]), cache_control: mark });
}

/**
 * Places the four cache marks that a request may have: after the tools, after the system prompt, and at the ends of the
 * last two user messages. The last one writes the cache for the next request. The one before it is where the previous
 * request wrote, which the server would not find by itself more than 20 blocks back.
 *
 * A caller who has placed any mark is left in charge of all of them.
 */
export function markCache(body: JsonObject, ttl: unknown): JsonObject {
  const messages = asArray(body.messages).map(asObject);
  const lists = [[body], body.tools, body.system, ...messages.map(({ content }) => content)];
  if (lists.some((list) => asArray(list).some((block) => asObject(block).cache_control))) return body;

  const mark = { type: "ephemeral", ttl };
  const lastTwo = messages.filter(({ role }) => role === "user").slice(-2);
  const withMark = (message: JsonObject): JsonObject => ({
    ...message,
    content: marked(message.content, mark, ({ type }) => MARKABLE.test(String(type))),
  });
  return {
    ...body,
    tools: marked(body.tools, mark),
    system: marked(body.system, mark),
    messages: messages.map((message) => (lastTwo.includes(message) ? withMark(message) : message)),
  };
}
