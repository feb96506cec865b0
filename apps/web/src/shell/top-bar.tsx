import { LogOut } from "lucide-react";
import { logOut } from "../api/login.js";
import { linkTo, type Route } from "../navigation/route.js";
import { IconButton } from "../ui/button.js";
import logo from "./logo.svg";
import { ThemeSwitch } from "./theme-switch.js";

export function TopBar({ page, isLoggedIn }: { page: Route["page"]; isLoggedIn: boolean }) {
  return (
    <header className="top-bar">
      <div className="brand">
        <img src={logo} alt="" width={24} height={24} />
        <span>Attractor</span>
      </div>
      {isLoggedIn && (
        <nav aria-label="Pages">
          <a href={linkTo({ page: "runs" })} aria-current={page === "runs" ? "page" : page === "run"}>
            Runs
          </a>
          <a href={linkTo({ page: "start" })} aria-current={page === "start" && "page"}>
            New run
          </a>
        </nav>
      )}
      <div className="top-bar-tools">
        <ThemeSwitch />
        {isLoggedIn && <IconButton label="Log out" icon={LogOut} onClick={() => logOut()} />}
      </div>
    </header>
  );
}
