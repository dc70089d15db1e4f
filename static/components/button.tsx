import type { VNode } from "preact";
import { Icon, type IconName } from "./icon";

interface Props {
  label: string;
  icon?: IconName;
  /** An "icon" button shows its label only on hover. */
  look?: "plain" | "quiet" | "primary" | "danger" | "icon";
  /** Makes it a link. With neither this nor `onClick`, it submits its form. */
  href?: string;
  /** Saves what `href` leads to. */
  isDownload?: boolean;
  onClick?: () => void;
  disabled?: boolean;
  /** Says on hover what it does. */
  title?: string;
}

export function Button(props: Props): VNode {
  const { label, icon, look = "plain", href, onClick, disabled } = props;
  const hint = look === "icon" ? label : undefined;
  const shared = { class: `button is-${look}`, title: props.title ?? hint, "aria-label": hint };
  const content = (
    <>
      {icon && <Icon name={icon} />}
      {!hint && label}
    </>
  );
  if (href && !disabled) {
    return (
      <a {...shared} href={href} download={props.isDownload ? "" : undefined}>
        {content}
      </a>
    );
  }
  return (
    <button {...shared} type={onClick ? "button" : "submit"} onClick={onClick} disabled={disabled}>
      {content}
    </button>
  );
}
