import type { ReactNode } from "react";

type Props = { icon?: ReactNode; title: ReactNode; action?: ReactNode; children?: ReactNode };

export function EmptyState({ icon, title, action, children }: Props): ReactNode {
  return (
    <div className="mx-auto flex max-w-sm flex-col items-center py-16 text-center text-balance">
      {icon && <div className="mb-4 text-edge [&>svg]:size-8">{icon}</div>}
      <p className="font-medium">{title}</p>
      {children && <div className="mt-1 text-sm text-muted">{children}</div>}
      {action && <div className="mt-6">{action}</div>}
    </div>
  );
}
