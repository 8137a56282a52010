import type { VNode } from "preact";
import { EditPage, NewPage } from "./editor/page.tsx";
import { ListPage } from "./list/page.tsx";
import { Frame } from "./shell/frame.tsx";
import { useRoute } from "./shell/navigation.tsx";
import type { Route } from "./shell/routes.ts";
import { SignIn } from "./shell/sign-in.tsx";
import { ToastProvider } from "./shell/toasts.tsx";
import { useSignIn } from "./shell/use-sign-in.ts";
import { SubscriptionPage } from "./subscription/page.tsx";
import { Clock } from "./ui/time.tsx";

export function App(): VNode | null {
  const { state, signIn, signOut } = useSignIn();
  const route = useRoute();
  if (state.is === "starting") return null;
  if (state.is === "out") return <SignIn problem={state.problem} onSubmit={signIn} />;
  return (
    <Clock key={state.token}>
      <ToastProvider>
        <Frame client={state.client} overview={state.overview} onSignOut={signOut}>
          {pageAt(route)}
        </Frame>
      </ToastProvider>
    </Clock>
  );
}

function pageAt(route: Route): VNode {
  switch (route.page) {
    case "list":
      return <ListPage route={route} />;
    case "subscription":
      return <SubscriptionPage key={`${route.agent}/${route.id}`} route={route} />;
    case "edit":
      return <EditPage key={`${route.agent}/${route.id}`} name={route} />;
    case "new":
      return <NewPage agent={route.agent} />;
  }
}
