import { useLocation } from "preact-iso/router";
import { useContext, useEffect, useRef } from "preact/hooks";
import { SessionContext } from "../api/session";
import { getStoredToken } from "../api/token";
import { SearchBox } from "./search-box";

const NAV_LINKS = [
  ["/runs", "Runs"],
  ["/studies", "Studies"],
  ["/signatures", "Signatures"],
  ["/replicating", "Replicating"],
  ["/similar", "Gene list"],
];

export function PageHeader() {
  const { path } = useLocation();
  const { read } = useContext(SessionContext);
  const previousPath = useRef(path);

  // Moves the focus to the start of the new page, as a full navigation would.
  useEffect(() => {
    if (previousPath.current !== path) focusContent();
    previousPath.current = path;
  }, [path]);

  return (
    <header class="top">
      <button class="skip" onClick={focusContent}>
        Skip to the content
      </button>
      <div>
        <a class="brand" href="/">
          metafactor
        </a>
        {read && (
          <>
            <nav aria-label="Sections">
              {[...NAV_LINKS, ...(getStoredToken() ? [["/token", "Token"]] : [])].map(
                ([href, name]) => (
                  <a href={href} aria-current={path.startsWith(href) ? "page" : undefined}>
                    {name}
                  </a>
                ),
              )}
            </nav>
            {path !== "/" && <SearchBox />}
          </>
        )}
      </div>
    </header>
  );
}

function focusContent(): void {
  document.getElementById("content")?.focus({ preventScroll: true });
}
