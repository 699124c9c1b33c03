# yaml-language-server: $schema=../../docs/schemas/flow.schema.json
timeout: 3
handlers:
  - when: {visible: "[aria-busy=true]"}
    do: {wait: {hidden: "[aria-busy=true]"}, timeout: 60}
  - when: {visible: {role: dialog}}
    do: {press: Escape}
  - when: {title: "503"}
    do: [wait: 0.5, reload]
    max: 3
steps:
  - click: {role: link, name: Insert}
    until: {url: /books/insert/}
  - type: Middlemarch
    into: {role: textbox, name: title}
  - type: 1871
    into: {role: textbox, name: year}
  - click: {role: button, name: Insert}
    until: {text: Middlemarch}
