import { Monitor, Moon, Sun } from "lucide-react";
import { useLayoutEffect, useState } from "react";
import { IconButton } from "../ui/button.js";

const STORAGE_KEY = "attractor.theme";
const THEMES = {
  system: { icon: Monitor, next: "light" },
  light: { icon: Sun, next: "dark" },
  dark: { icon: Moon, next: "system" },
} as const;

type Theme = keyof typeof THEMES;

function storedTheme(): Theme {
  const stored = localStorage.getItem(STORAGE_KEY);
  return stored === "light" || stored === "dark" ? stored : "system";
}

export function ThemeSwitch() {
  const [theme, setTheme] = useState(storedTheme);
  const { icon, next } = THEMES[theme];
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  function change(): void {
    localStorage.setItem(STORAGE_KEY, next);
    setTheme(next);
  }

  return <IconButton label={`Theme: ${theme}. Change to ${next}`} icon={icon} onClick={change} />;
}
