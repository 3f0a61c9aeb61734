import { useLocation } from "preact-iso/router";
import { useEffect, useState } from "preact/hooks";
import { buildUrl } from "./links";

export function SearchBox({ large }: { large?: boolean }) {
  const { route, path, query } = useLocation();
  const submittedText = path === "/search" ? (query.text ?? "") : "";
  const [text, setText] = useState(submittedText);
  useEffect(() => setText(submittedText), [submittedText, path]);
  return (
    <form
      role="search"
      class={large ? "search large" : "search"}
      onSubmit={(event) => {
        event.preventDefault();
        route(buildUrl("/search", { text: text.trim() }));
      }}
    >
      <input
        type="search"
        aria-label="Search"
        placeholder={large ? "Gene, signature or study" : "Search"}
        autocapitalize="off"
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      {large && <button class="primary">Search</button>}
    </form>
  );
}
