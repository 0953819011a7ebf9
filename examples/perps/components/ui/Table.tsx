import type { ReactNode } from "react";

interface Props {
  label: string;
  columns: string[];
  rows: { key: string; cells: ReactNode[] }[];
}

/** On a narrow screen each row becomes a card, and `data-column` labels its cells. */
export function Table({ label, columns, rows }: Props) {
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column} scope="col">
              {column}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ key, cells }) => (
          <tr key={key}>
            {columns.map((column, index) => (
              <td key={column} data-column={column}>
                {cells[index]}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
