import { useContext, useState } from "preact/hooks";
import { SessionContext, verifyAndStoreToken } from "../api/session";
import { clearToken, getStoredToken } from "../api/token";
import { useAction } from "../api/use-action";
import { ApiError } from "../api/client";
import { Card, PageLayout } from "../parts/page";
import { ErrorState } from "../parts/load-states";

export function TokenPage() {
  const { read, write, refresh } = useContext(SessionContext);
  const [token, setToken] = useState("");
  const enter = useAction(async () => {
    // Accepts either the token or the full link that contains it.
    if (!(await verifyAndStoreToken(token.trim().replace(/^.*#token=/, "")))) {
      throw new ApiError("forbidden", [{ message: "The server does not know this token." }]);
    }
    setToken("");
    refresh();
  });
  function forget(): void {
    clearToken();
    refresh();
  }

  const lead = read
    ? `This browser may read everything here${write ? ", and start and cancel runs" : ", but not start or cancel runs"}.`
    : getStoredToken()
      ? "The server no longer accepts this browser's token. “metafactor serve” makes a new one each time it starts."
      : "This server holds patients' data, and shows it only to those who have a token.";
  return (
    <div class="narrow">
      <PageLayout title={read ? "Your token" : "Enter a token"} lead={lead}>
        <Card
          title={read ? "Use another" : "Token"}
          note="Open the link that “metafactor serve” printed, or paste a token from whoever runs the server. It is kept in this browser until you forget it."
        >
          <form
            class="prose"
            onSubmit={(event) => {
              event.preventDefault();
              enter.start();
            }}
          >
            <input
              type="password"
              aria-label="Token"
              autocomplete="off"
              required
              value={token}
              onInput={(event) => setToken(event.currentTarget.value)}
            />
            <ErrorState error={enter.error} />
            <div class="actions">
              <button class="primary" aria-busy={enter.busy}>
                Continue
              </button>
              {read && getStoredToken() && (
                <button type="button" onClick={forget}>
                  Forget this browser's token
                </button>
              )}
            </div>
          </form>
        </Card>
      </PageLayout>
    </div>
  );
}
